/* catalogue.h: lists what a model or an output can show: its grid, fields, kinds and metrics. */
#pragma once
#include "io/text/calendar.h"

#include <stdbool.h>

typedef struct {
    const char *name, *units, *long_name; /* the last two may be NULL */
    bool is_statistic, is_deposit;        /* a deposit is a statistic too */
    bool is_extra;                        /* a map that is listed only because [view] names it */
    unsigned lacks;                       /* a bit for each of the grid's axes that it lacks */
    double at[3];                         /* the coordinate of its plane, along those axes */
} CatalogueField;

typedef struct {
    const char *name;
    double coordinates[3];
} CatalogueReceptor;

typedef struct {
    const char *name;
    const char **states;
    int state_count;
    const char **labels; /* for each state: the names of its values, between blanks; or NULL */
} CatalogueKind;

typedef struct {
    const char *name;
    double number; /* its value at the start of the run */
    bool *used;    /* set to true if [view] reads the parameter; may be NULL */
} CatalogueParameter;

/* Every pointer is borrowed. An axis that the grid lacks has one cell, of size 1, with origin 0. */
typedef struct {
    const char *path; /* of the scenario or the output; the default title comes from it */
    int axes, cells[3];
    double origin[3], spacing[3];
    CatalogueField *fields;
    CatalogueKind *kinds;
    const char **metrics; /* the telemetry's names */
    CatalogueParameter *parameters;
    int field_count, kind_count, metric_count, parameter_count;
    bool has_solid, has_wind;
    bool has_start;
    double start_date; /* in seconds since 1970 */
    Calendar calendar;
    CatalogueReceptor *receptors;
    int receptor_count;
    bool is_periodic[3];
    const char *crs;           /* as WKT; NULL unless the grid is on Earth */
    const char *scenario_path; /* of an output's scenario, if that is known; else NULL */
    bool is_partial;           /* true for an output, which may lack things that its [view] names */
} Catalogue;

/* A position is in cells from the grid's low corner; a coordinate is in the model's units. */
static inline double catalogue_coordinate(const Catalogue *catalogue, int axis, double position) {
    return catalogue->origin[axis] + position * catalogue->spacing[axis];
}

static inline double catalogue_position(const Catalogue *catalogue, int axis, double coordinate) {
    return (coordinate - catalogue->origin[axis]) / catalogue->spacing[axis];
}
