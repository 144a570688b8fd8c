/* heights.h: the heights of levels that are none themselves (pressure, hybrid, sigma), from other
   arrays of their file. */
#pragma once

#include "io/input/gridded/sampler.h"

enum { MAX_TERMS = 6 };

typedef struct HeightFormula HeightFormula;

/* A zeroed Heights has no formula, and is safe to free. */
typedef struct {
    const HeightFormula *formula;
    int term_count;
    char *terms[MAX_TERMS]; /* the arrays' names; NULL for a term that is 0 */
    MapPlacement *placements[MAX_TERMS];
    bool is_above_ground;
    double sign; /* -1 where the grid's z is a depth */
} Heights;

/* Leaves `formula` NULL if the file does not give the means. The caller calls heights_free. */
bool heights_find(Heights *out, SourceFile *source, MapPlacements *placements,
                  const GriddedRequest *request, Diag *diag);
void heights_free(Heights *heights);

/* Sets up a sampler of one term, through a view of the open file. */
bool heights_open_term(Sampler *sampler, SourceFile *view, const Heights *heights, int term,
                       const SourceFile *source, size_t time_index, Diag *diag);

/* The levels in one column. They hold from `floor` to `ceiling`. */
typedef struct {
    double *levels; /* borrowed */
    size_t count;
    double floor, ceiling;
    bool has_ground; /* the floor is the ground, or the sea's bed */
} ColumnHeights;

/* From the terms' sums over the column. False if one has no value there. */
bool heights_compute(ColumnHeights *column, const Heights *heights, const Sampler *terms);

/* The fractional level at a height between the floor and the ceiling. */
double heights_index(const ColumnHeights *column, double height);
