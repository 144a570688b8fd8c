/* export.c: opens an output, and finds its frames and their rows. */
#include "viz/export/export.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool export_open(Export *export, const char *output) {
    export->pool.diag = &export->diag;
    if (!playback_open(&export->playback, output, &export->diag)) return false;
    export->catalogue = playback_catalogue(export->playback);
    return dataset_reader_open(&export->reader, output, &export->diag);
}

void export_close(Export *export) {
    dataset_reader_close(export->reader);
    playback_close(export->playback);
    pool_free(&export->pool);
}

bool export_check_write(Export *export, int error) {
    return !error ||
           diag_fail(&export->diag, "%s: cannot write it: %s", export->path, strerror(error));
}

static bool refuse_damaged(Export *export, const char *prefix, const char *suffix) {
    return diag_refuse(&export->diag, (Place){export->catalogue->path, 0},
                       "%s%s is missing, or is not as waft writes it", prefix, suffix);
}

const DatasetVariable *export_require(Export *export, const char *prefix, const char *suffix) {
    const char *name = pool_format(&export->pool, "%s%s", prefix, suffix);
    const DatasetVariable *variable = name ? dataset_reader_find(export->reader, name) : NULL;
    if (name && !variable) (void)refuse_damaged(export, prefix, suffix);
    return variable;
}

void *export_read(Export *export, const DatasetVariable *variable, Slices slices) {
    size_t bytes = dataset_item_bytes(variable->type);
    for (int d = 1; d < variable->rank; d++) bytes *= variable->shape[d];
    void *values = pool_allocate(&export->pool, slices.count + 1, bytes);
    return values && dataset_reader_read(export->reader, variable, slices.first, slices.count,
                                         values, &export->diag)
               ? values
               : NULL;
}

/* Reads a variable that has one value in each frame. */
static void *read_series(Export *export, const char *prefix, const char *suffix, DatasetType type,
                         Slices frames) {
    const DatasetVariable *variable = export_require(export, prefix, suffix);
    if (!variable) return NULL;
    if (variable->rank == 1 && variable->type == type) return export_read(export, variable, frames);
    (void)refuse_damaged(export, prefix, suffix);
    return NULL;
}

bool export_choose_frames(Export *export, const char *otherwise, Slices *out) {
    const char *path = export->catalogue->path,
               *text = export->options.frame ? export->options.frame : otherwise;
    const DatasetVariable *time = export_require(export, "time", "");
    if (!time) return false;
    long long frames = (long long)time->shape[0];
    if (!frames) return diag_refuse(&export->diag, (Place){path, 0}, "it has no frame yet");
    *out = (Slices){0, (size_t)frames};
    if (strcasecmp(text, "all") == 0) return true;
    char *end = NULL;
    long long frame = strtoll(text, &end, 10);
    if (end == text || *end || frame >= frames || frame < -frames)
        return diag_refuse(
            &export->diag, (Place){"--frame", 0},
            "%s has frames 0 to %lld, not '%s'; -1 is the last, and all is every one", path,
            frames - 1, text);
    *out = (Slices){(size_t)(frame < 0 ? frame + frames : frame), 1};
    return true;
}

const double *export_read_times(Export *export, Slices frames) {
    return read_series(export, "time", "", DATASET_DOUBLE, frames);
}

/* After a kill, rows past the sum of the counts belong to no frame. */
const size_t *export_find_rows(Export *export, const char *kind, Slices frames) {
    size_t end = frames.first + frames.count;
    const DatasetVariable *ids = export_require(export, kind, "_id");
    const int64_t *counts =
        ids ? read_series(export, kind, "_count", DATASET_INT64, (Slices){0, end}) : NULL;
    size_t *starts = counts ? POOL_NEW(&export->pool, size_t, end + 1) : NULL;
    for (size_t i = 0; starts && i < end; i++) {
        if ((uint64_t)counts[i] > ids->shape[0] - starts[i]) {
            (void)refuse_damaged(export, kind, "_count");
            return NULL;
        }
        starts[i + 1] = starts[i] + (size_t)counts[i];
    }
    return starts ? starts + frames.first : NULL;
}

double export_number(DatasetType type, const void *values, size_t index) {
    switch (type) {
    case DATASET_DOUBLE: return ((const double *)values)[index];
    case DATASET_FLOAT: return ((const float *)values)[index];
    case DATASET_INT64: return (double)((const int64_t *)values)[index];
    default: return ((const int8_t *)values)[index];
    }
}

void export_format_date(const Export *export, double time, int decimals, char out[48]) {
    /* The whole seconds are kept apart, since their sum has too few bits for microseconds. */
    double start = export->catalogue->start_date, scale = pow(10, decimals);
    double ticks = round((start - floor(start) + (time - floor(time))) * scale);
    calendar_format(export->catalogue->calendar, floor(start) + floor(time) + floor(ticks / scale),
                    out);
    if (decimals) snprintf(out + strlen(out), 16, ".%0*.0f", decimals, fmod(ticks, scale));
}
