/* output_layout.h: the dimensions and variables of an output dataset. */
#pragma once

#include "sim/model/table_layout.h"

/* What one output holds. */
typedef struct {
    ModelBuilder *builder;
    const OutputConfig *config;
    const Telemetry *telemetry;
    ReceptorSets receptors; /* borrowed */
} OutputContents;

typedef struct {
    int row; /* a dimension */
    int count, time;
    int *columns;   /* the id, the position and the states */
    int degrees[2]; /* the longitude and the latitude */
} KindVariables;

/* The dataset's ids for the dimensions and variables. The arrays live in the model's pool. */
typedef struct {
    int frame, row, log_byte; /* dimensions */
    int log, time, telemetry_time, solid, *variables, *metrics;
    KindVariables *kinds;
    TableLayout tables;
    bool has_degrees; /* false without a dataset */
} OutputLayout;

/* The global attribute that names the variable of the command log. */
#define OUTPUT_LOG_ATTRIBUTE "command_log"
/* And the one that names the wind's variables. It is "none" if an adjusted wind is not written. */
#define OUTPUT_WIND_ATTRIBUTE "wind_variables"

/* And the one that names statistics and deposits, if there are any. */
#define OUTPUT_STATISTICS_ATTRIBUTE "statistics"

/* In place of a variable's id: the wind, in a stored output that is continued and has none. */
enum { OUTPUT_LEFT_OUT = -1 };

/* Defines the dimensions and variables, and writes the coordinates. With no dataset it only checks
   their names. A failure fills the builder's Diag. */
bool output_layout_define(OutputLayout *out, OutputContents contents, Dataset *dataset);

/* Refuses a model that would give two outputs the same name, or that has more parameters than its
   output's format can hold. */
bool output_layout_check(OutputContents contents, const Ini *scenario);
