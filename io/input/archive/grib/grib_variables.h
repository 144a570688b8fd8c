/* grib_variables.h: gathers the fields of a GRIB file into variables, and names them. */
#pragma once

#include "io/input/archive/archive.h"
#include "io/input/archive/grib/grib_field.h"

typedef struct {
    const GribField *fields; /* by position, and then with the latest forecast first */
    size_t count;
    GribParameter parameter;
    char name[96];      /* the parameter's, with as many suffixes as make it unique */
    char full_name[96]; /* with that of its type of level in any case */
} GribVariable;

typedef LIST(GribVariable) GribVariables;

/* Sorts the fields, which the variables then borrow. The caller frees the list, even after a
   failure. */
bool grib_variables_gather(GribVariables *out, GribFields *fields, const GribFunctions *functions,
                           Diag *diag);

/* `name` may be in any letter case, or NULL where there is only one variable. */
bool grib_variables_find(const GribVariable **out, const GribVariables *variables, const char *name,
                         Diag *diag);

/* The first field at this position, or NULL. */
const GribField *grib_variable_field(const GribVariable *variable,
                                     const double position[GRIB_AXES]);

/* For the components of vectors and for geopotential; else NULL. */
const char *grib_standard_name(const GribKind *kind, bool has_grid_vectors);
