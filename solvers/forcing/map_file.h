/* map_file.h: a map that is read from files: its arrays, its time slices and its gaps. */
#pragma once

#include "solvers/forcing/map_fill.h"
#include "solvers/forcing/map_slices.h"
#include "solvers/grid/cell_array.h"

/* The caller sets the first group, and zeroes the rest. */
typedef struct {
    ModelBuilder *builder;
    Section section;
    CellArray *components[MAX_COMPONENTS]; /* borrowed; as many as `variable` names */

    Gridded *gridded;
    FillFormula missing, outside;
    MapSlices *slices[GAP_LAYER + 1]; /* by layer; NULL unless the file has several times */
    Array *first_gaps;                /* at the start of the run; NULL until missing() reads it */
    bool handles_gaps;                /* a rule reads missing(), so no gap is refused */
    const char *once_key;             /* a key that is computed once reads its slices; or NULL */
    Place once_place;
    bool is_constant; /* those slices have been found to be equal */
    bool *solid;      /* the host's copy of the mask */
} MapFile;

/* Opens the files, and plans the upload of what does not change with time. The caller calls
   map_file_free, even after a failure. */
bool map_file_open(MapFile *file);
void map_file_free(MapFile *file);

/* A component of a file with several times. A key that is computed once may read it only if it is
   the same throughout the run, which is checked at the start. */
Node map_file_read_in_time(MapFile *file, int component, Scope *scope, const Node offsets[3]);

/* missing(NAME) at the scope's point. */
Node map_file_gaps(MapFile *file, Scope *scope);

/* Plans the search for gaps outside solids. Call it once the solids' stage is planned. */
void map_file_plan_check(MapFile *file);
