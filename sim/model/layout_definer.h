/* layout_definer.h: adds dimensions and variables to an output, under names that must all differ.
   With no dataset it only checks the names. A failure fills the builder's Diag. */
#pragma once

#include "io/output/dataset.h"
#include "sim/model/output_config.h"
#include "sim/model/telemetry.h"

typedef struct {
    ModelBuilder *builder;
    const OutputConfig *config;
    const Telemetry *telemetry;
    Dataset *dataset;
    SymbolTable taken;
    DatasetType real;
    int axis_dimensions[3], axis_variables[3];
} LayoutDefiner;

bool layout_reserve_name(LayoutDefiner *definer, const char *name, Place place);
int layout_add_dimension(const LayoutDefiner *definer, const char *name, size_t length);

/* CF asks for a long_name, so the variable's name is the default. */
int layout_add_variable(LayoutDefiner *definer, const char *name, Place place, DatasetType type,
                        int rank, const int *dimensions);
int layout_add_time(LayoutDefiner *definer, const char *name, Place place, int dimension);

/* PREFIX_x ... and PREFIX_S for each state, along the dimension `row`. */
void layout_add_agent_columns(LayoutDefiner *definer, const Kind *kind, const char *prefix, int row,
                              int *variables);

/* It does nothing if `text` is NULL. */
void layout_set_text(const LayoutDefiner *definer, int variable, const char *name,
                     const char *text);

/* Adds a name to a global attribute that lists some. *list starts as NULL. */
void layout_list_name(LayoutDefiner *definer, const char **list, const char *attribute,
                      const char *name);
