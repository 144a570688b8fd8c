/* output_config.h: [output], which says what is written and when, and [output.NAME], a further
 * output. */
#pragma once

#include "agents/model/kind.h"
#include "sim/model/clock.h"
#include "sim/model/options.h"
#include "solvers/statistics/statistic.h"

/* A field, map, density, define, statistic or component of the wind that is written in every frame.
 */
typedef struct {
    const char *name, *units, *long_name;
    Place place;
    Array *array;
    Routine *routine; /* computes the array before it is read, or NULL */
    bool is_wind;
    const Statistic *statistic; /* or NULL. It may lack some axes */
} OutputVariable;

/* The arrays live in the model's pool. The keys for telemetry and checkpoints count only in the
   first output. */
typedef struct {
    const char *name;                                /* "" for the first */
    const char *path, *checkpoint_path;              /* NULL: nothing is written */
    double every, telemetry_every, checkpoint_every; /* in model time; infinite for never */
    double checkpoint_minutes;                       /* of wall-clock time; infinite for never */
    bool has_telemetry_every; /* if false, telemetry_every follows from the run's length */
    int64_t compression;
    OutputVariable *variables;
    Kind **kinds, **fates;
    size_t variable_count, kind_count, fate_count;
} OutputConfig;

typedef struct {
    OutputConfig *at;
    size_t count;
} FurtherOutputs;

extern const SectionKind OUTPUT_SECTION;

/* Whether a frame holds the array by default: true for fields and densities. */
bool output_config_is_default(const CellArray *cell_array);

OutputVariable output_config_variable(const CellArray *cell_array, Place place);
OutputVariable output_config_statistic(const Statistic *statistic, Place place);

/* Enables the fates that any output lists. Call it before the step is planned. */
bool output_config_enable_fates(ModelBuilder *builder, const Ini *scenario);

/* The option `output` overrides the first output's key `file`. If it is none, no output has a path.
 */
bool output_config_read_all(OutputConfig *first, FurtherOutputs *further, ModelBuilder *builder,
                            const Kinds *kinds, const Clock *clock, const Ini *scenario,
                            const Options *options);

/* The default path of [output.NAME], from that of the first output. NULL if out of memory. */
const char *output_config_further_path(Pool *pool, const char *first, const char *name);

/* Shortens the default spacing of the rows, so that each frame has one. */
void output_config_put_rows_at_frames(OutputConfig *config, const Clock *clock);

/* The minimum host memory for writing a frame, which is done one variable or kind at a time. */
double output_config_host_bytes(const OutputConfig *config);
