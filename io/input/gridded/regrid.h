/* regrid.h: one time slice of a map, in every local cell. */
#pragma once

#include "io/input/gridded/map_variables.h"

/* A zeroed Regridded is empty, and may be filled again and again. */
typedef struct {
    void *layers[MAX_COMPONENTS]; /* in the request's precision, x fastest */
    bool *gaps;                   /* NULL if no cell lies in one */
    uint64_t hash;                /* of what the owned cells read; the subdomains' add up */
    double bytes;                 /* an estimate of the work, as bytes of a file */
} Regridded;

/* A cell in a gap gets `missing`. Without that it gets the mean of any points round it that have a
   value, or 0, which matters only to interpolation beside a solid. `only_finds_gaps` is faster, and
   leaves the layers and the hash undefined. */
bool regrid(Regridded *out, MapVariables *variables, size_t slice, bool only_finds_gaps,
            Diag *diag);
void regridded_free(Regridded *regridded);

size_t regrid_cell_count(const GriddedRequest *request);

/* Adds " at x = 1, y = 2" for a local cell. Returns false. */
bool regrid_append_cell(const GriddedRequest *request, const int cell[3], Diag *diag);
