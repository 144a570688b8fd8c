/* export.h: what all exports share: the output that is read, its frames, and the user's choices. */
#pragma once

#include "io/output/dataset_reader.h"
#include "solvers/compiler/graph/pool.h"
#include "viz/playback/playback.h"

/* The values of the options with these names; NULL if not given. */
typedef struct {
    const char *table, *field, *frame, *level;
} ExportOptions;

/* The caller sets the first two members, and zeroes the rest. */
typedef struct {
    const char *path; /* of the file that is written */
    ExportOptions options;
    Playback *playback;
    const Catalogue *catalogue;
    DatasetReader *reader; /* has the lengths that a growing output had when it was opened */
    const char *summary;   /* what was written, as in "3 rows of telemetry" */
    const char *warning;   /* or NULL */
    Pool pool;             /* holds whatever the functions of this folder return */
    Diag diag;             /* filled by any of them that fails */
} Export;

typedef struct {
    size_t first, count;
} Slices; /* along a first dimension: frames, rows or layers */

/* A read reopens the output, so each takes about this much. */
enum { EXPORT_BATCH_BYTES = 8 << 20 };

/* The caller calls export_close, even after a failure. */
bool export_open(Export *export, const char *output);
void export_close(Export *export);

/* These write an empty file, which stays open, and set the summary. */
bool export_csv(Export *export, int descriptor);
bool export_geotiff(Export *export, int descriptor);
bool export_vtkhdf(Export *export, int descriptor);

/* Reports the errno of a write, if it is not 0. */
bool export_check_write(Export *export, int error);

/* The frames that --frame names, or that `otherwise` does if it is not given. At least one. */
bool export_choose_frames(Export *export, const char *otherwise, Slices *out);
const double *export_read_times(Export *export, Slices frames);

/* The variable whose name is `prefix` and then `suffix`. Refuses the output if it has none. */
const DatasetVariable *export_require(Export *export, const char *prefix, const char *suffix);

/* Reads slices into the pool, in the variable's type. NULL on failure. */
void *export_read(Export *export, const DatasetVariable *variable, Slices slices);

/* Where a kind's rows of each frame begin, and then where those of the last frame end. */
const size_t *export_find_rows(Export *export, const char *kind, Slices frames);

/* One of an array's values. */
double export_number(DatasetType type, const void *values, size_t index);

/* Writes the date of a time, with this many decimals of a second, from 0 to 6. */
void export_format_date(const Export *export, double time, int decimals, char out[48]);

static inline const char *export_plural(size_t count) { return count == 1 ? "" : "s"; }
