/* model_builder.h: the state that all sections share while a scenario is compiled into a plan. */
#pragma once

#include "io/text/date.h"
#include "io/util/byte_cache.h"
#include "solvers/compiler/expr/language.h"
#include "solvers/compiler/plan/reduction.h"
#include "solvers/grid/chebyshev.h"
#include "solvers/grid/grid.h"
#include "solvers/grid/input.h"

typedef struct CellArray CellArray;
typedef struct Field Field;
typedef struct FirstBalance FirstBalance;
typedef struct GivenMaps GivenMaps;
typedef struct SolverArrays SolverArrays;
typedef struct WindPatterns WindPatterns;

/* A uniform variable that persists from step to step, and that a checkpoint may lack. */
typedef struct {
    const char *name;
    Node node;
} NamedVariable;

/* An array that persists from step to step, beside the fields and the agents. */
typedef struct {
    const char *name;     /* of its record in a checkpoint */
    Array *array;         /* with one or more values of the run's precision in each item */
    bool is_cells;        /* else every rank holds all of it */
    const Routine *merge; /* must run before it is saved; or NULL */
    /* If not NULL, a checkpoint may hold another number of values in each item. This makes the
       array's values, for the whole grid, from those. */
    bool (*convert)(void *data, const void *stored, size_t length, int64_t step, void *values,
                    Diag *diag);
    void *data;
} PersistentArray;

typedef enum { FILE_LENGTH, FILE_HEIGHT, FILE_TIME, FILE_DIMENSION_COUNT } FileDimension;

typedef struct {
    const char *units, *file; /* NULL until an input file states units */
} StatedUnits;

/* What kernels need of a `crs`. Each is fitted when first used; see lonlat.c and map_scale.c. */
typedef struct {
    Chebyshev vertical, coordinates, scales, direction;
} ProjectionSeries;

/* A ModelBuilder points into itself, so it must not move after builder_init. */
typedef struct ModelBuilder {
    Language language; /* must be first: see builder_of */
    Plan plan;
    Graph *graph; /* graph, pool and diag are those of `language` */
    Pool *pool;
    Diag *diag;

    Grid grid;
    ProjectionSeries projection_series;
    double dt, duration;
    int order;         /* of accuracy in time: 1 or 2 */
    double tolerance;  /* relative, of one step's reactions; 0 without error control */
    bool compensates;  /* precision = auto: sums that need it are compensated */
    bool splits_cells; /* as in Options */
    /* With --resume, what only a new run may not do is a warning, and is kept here for resume_find.
       Otherwise this is NULL. */
    Diag *refusal_if_new;
    bool has_start;
    WrittenDate written_start;
    Place start_place;
    Calendar calendar;                            /* see run_calendar.h */
    const char *calendar_files[CALENDAR_COUNT];   /* the first input with dates in each, or NULL */
    StatedUnits file_units[FILE_DIMENSION_COUNT]; /* see file_units.h */
    const char *scenario_path;
    const GivenMaps *given_maps; /* borrowed, or NULL; see map_given.h */
    ByteCache *input_cache;      /* borrowed, or NULL; see input_cache.h */
    uint64_t input_stamp;        /* of the input files, for the cache's keys */
    CellArray *solid;            /* NULL without solids */
    Array *solid_area;           /* NULL until solid_area_ratio is called */
    Formula wind[3], wind_from;  /* see wind_read_formulas */
    WindPatterns *wind_patterns; /* NULL unless the wind is adjusted */
    bool wind_is_read;           /* some expression reads wind.u, wind.v or wind.w */
    /* The faces, with bit 2 * axis + high for each, at which agents that drift with the wind have
       no boundary key of their own. */
    int unset_drift_faces;
    const SolverArrays *solver_arrays; /* NULL until a solver needs them */
    FirstBalance *first_balance;       /* NULL without steady fields */
    LIST(CellArray *) cell_arrays;
    LIST(Field *) fields;
    LIST(Input) inputs;
    LIST(NamedVariable) variables;
    LIST(PersistentArray *) arrays;
    LIST(struct Statistic *) statistics; /* and deposits */

    Routine *start, *step; /* run once before the first step, and for every step */
    Routine *constants;    /* the first part of the start: uploads tables that never change */
    Routine *survey;  /* `waft check` runs it for steps throughout the run, on the initial state */
    Routine *prepare; /* runs before the first step, and the next one after a parameter changes */
    ReductionPass *telemetry_pass; /* set only while telemetry is lowered */
    Node sample_time; /* the step's end; set only while statistics and receptors are lowered */
    LIST(const char *) warnings;
} ModelBuilder;

/* Defines the names t, step and dt. The caller must call builder_free, even after a failure. */
bool builder_init(ModelBuilder *builder, const char *scenario_path, Diag *diag);
void builder_free(ModelBuilder *builder);

static inline ModelBuilder *builder_of(const Scope *scope) {
    return (ModelBuilder *)scope->language;
}

static inline Node builder_number(ModelBuilder *builder, double number) {
    return graph_constant(builder->graph, number);
}

/* The time at a fraction, from 0 to 1, of the current step. */
Node builder_time(ModelBuilder *builder, double fraction);

/* Resolves a path that is relative to the scenario file. Returns NULL if out of memory. */
const char *builder_input_path(ModelBuilder *builder, const char *path);

bool builder_add_input(ModelBuilder *builder, const Section *section, const InputReader *reader,
                       void *data);

void builder_add_variable(ModelBuilder *builder, const char *name, Node variable);

/* Returns a copy in the pool, or NULL on failure. */
PersistentArray *builder_add_array(ModelBuilder *builder, PersistentArray array);

/* Records a warning about input that is valid but probably unintended. Duplicates are dropped. */
void builder_warn(ModelBuilder *builder, Place place, const char *format, ...) PRINTF_LIKE(3);

/* Refuses a new run. A stored run's keys cannot be corrected, so with --resume this only warns, and
   returns true. */
bool builder_refuse_if_new(ModelBuilder *builder, Place place, const char *format, ...)
    PRINTF_LIKE(3);
