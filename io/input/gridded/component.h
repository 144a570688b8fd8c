/* component.h: one variable of a map, which is a scalar or a vector's component: its files, its
   times, and its place. */
#pragma once

#include "io/input/gridded/vertical.h"
#include "io/input/timeline/timeline.h"

/* It points into itself, so it must not move. A zeroed Component is safe to free. */
typedef struct {
    GriddedRequest request; /* with this variable alone */
    char *name;             /* of its array */
    char *units;            /* of its values, once converted; "" if unknown */
    FileList files;
    Timeline timeline;
    MapPlacement *placement; /* borrowed */
    Vertical vertical;
    bool counts_gaps;    /* a mean takes them as `missing`, instead of leaving them out */
    bool is_reversed;    /* its values are negated */
    int staggered_along; /* as in a Sampler */
    SourceFile source;   /* one file is open at a time */
    size_t open_file;
} Component;

/* Reads the coordinates and times of the files, and leaves the first one open. With `is_shared`,
   the request's path may also match files that hold only other components. The request's strings
   are borrowed. The caller calls component_free, even after a failure. */
bool component_open(Component *out, const GriddedRequest *request, bool is_shared,
                    MapPlacements *placements, Diag *diag);
void component_free(Component *component);

/* Negates the values that are read from here on. */
void component_reverse(Component *component);

/* Opens the file of a time slice, and gives the slice's index there. */
bool component_open_slice(Component *component, size_t slice, size_t *time_index, Diag *diag);
