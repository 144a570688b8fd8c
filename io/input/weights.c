/* weights.c: checks all the shapes in a file before it reads a value. */
#include "io/input/weights.h"

#include "io/input/archive/archive_open.h"
#include "io/util/library_lock.h"

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char LAYOUT[] = "a network's file is HDF5 with weight0, bias0, weight1 and so on, as "
                             "waft.networks.save writes it";

void weights_free(Weights *weights) {
    free(weights->values);
    *weights = (Weights){0};
}

static size_t values_before(const Weights *weights, int layer) {
    size_t count = 0;
    for (int i = 0; i < layer; i++)
        count += (size_t)(weights->widths[i] + 1) * (size_t)weights->widths[i + 1];
    return count;
}

size_t weights_count(const Weights *weights) { return values_before(weights, weights->layers); }

float *weights_matrix(const Weights *weights, int layer) {
    return weights->values + values_before(weights, layer);
}

float *weights_bias(const Weights *weights, int layer) {
    return weights_matrix(weights, layer + 1) - weights->widths[layer + 1];
}

bool weights_check_finite(const Weights *weights, Place place, const char *owner, Diag *diag) {
    for (int layer = 0; layer < weights->layers; layer++) {
        const float *matrix = weights_matrix(weights, layer), *bias = weights_bias(weights, layer),
                    *end = bias + weights->widths[layer + 1], *value = matrix;
        while (value < end && isfinite(*value)) value++;
        if (value == end) continue;
        const char *what = isnan(*value) ? "NaN" : "infinite, or too large for single precision";
        int inputs = weights->widths[layer];
        if (value >= bias)
            return diag_refuse(diag, place, "%s: bias%d[%td] is %s", owner, layer, value - bias,
                               what);
        return diag_refuse(diag, place, "%s: weight%d[%td, %td] is %s", owner, layer,
                           (value - matrix) / inputs, (value - matrix) % inputs, what);
    }
    return true;
}

static const ArchiveArray *find_part(const Archive *archive, const char *part, int layer) {
    char name[32];
    snprintf(name, sizeof name, "%s%d", part, layer);
    return archive_find(archive, name);
}

static bool refuse_shape(const Archive *archive, const ArchiveArray *array, Diag *diag) {
    archive_refuse(archive, diag, "%s has the shape (", array->name);
    for (int d = 0; d < array->rank; d++)
        diag_append(diag, "%s%zu", d ? ", " : "", array->shape[d]);
    return diag_append(diag, "), but ");
}

static bool check_floats(const Archive *archive, const ArchiveArray *array, Diag *diag) {
    return array->kind == ARRAY_FLOAT ||
           archive_refuse(archive, diag, "%s must hold floats, also for int8", array->name);
}

static bool add_layer(Weights *weights, const Archive *archive, const ArchiveArray *matrix,
                      int max_width, Diag *diag) {
    int layer = weights->layers;
    const ArchiveArray *bias = find_part(archive, "bias", layer);
    size_t outputs = matrix->shape[0], inputs = matrix->shape[1];
    if (layer == WEIGHTS_MAX_LAYERS)
        return archive_refuse(archive, diag, "%s is one too many: a network has at most %d layers",
                              matrix->name, WEIGHTS_MAX_LAYERS);
    if (!bias) return archive_refuse(archive, diag, "%s has no bias%d", matrix->name, layer);
    if (!check_floats(archive, matrix, diag) || !check_floats(archive, bias, diag)) return false;
    if (matrix->rank != 2 || !outputs || !inputs || outputs > (size_t)max_width ||
        inputs > (size_t)max_width)
        return refuse_shape(archive, matrix, diag) ||
               diag_append(diag, "must be (outputs, inputs), each from 1 to %d", max_width);
    if (layer && inputs != (size_t)weights->widths[layer])
        return refuse_shape(archive, matrix, diag) ||
               diag_append(diag, "must be (outputs, %d), to take the outputs of weight%d",
                           weights->widths[layer], layer - 1);
    if (bias->rank != 1 || bias->shape[0] != outputs)
        return refuse_shape(archive, bias, diag) ||
               diag_append(diag, "must be (%zu), since %s is (outputs, inputs) = (%zu, %zu)",
                           outputs, matrix->name, outputs, inputs);
    weights->widths[layer] = (int)inputs;
    weights->widths[++weights->layers] = (int)outputs;
    return true;
}

/* A gap in the numbering must not silently drop the later layers. */
static bool check_no_stray_layers(const Weights *weights, const Archive *archive, Diag *diag) {
    static const char *const PARTS[] = {"weight", "bias"};
    for (size_t i = 0; i < archive->arrays.count; i++)
        for (size_t part = 0; part < COUNT_OF(PARTS); part++) {
            const char *name = archive->arrays.at[i].name;
            if (strncmp(name, PARTS[part], strlen(PARTS[part])) != 0) continue;
            char *end = NULL;
            long layer = strtol(name + strlen(PARTS[part]), &end, 10);
            if (!*end && layer >= weights->layers)
                return archive_refuse(archive, diag, "there is %s, but no weight%d", name,
                                      weights->layers);
        }
    return true;
}

static bool read_shapes(Weights *weights, const Archive *archive, int max_width, Diag *diag) {
    for (const ArchiveArray *matrix; (matrix = find_part(archive, "weight", weights->layers));)
        if (!add_layer(weights, archive, matrix, max_width, diag)) return false;
    if (!weights->layers) return archive_refuse(archive, diag, "there is no weight0; %s", LAYOUT);
    return check_no_stray_layers(weights, archive, diag);
}

static bool read_part(Archive *archive, const ArchiveArray *array, float *to, Diag *diag) {
    size_t count = array->shape[0] * (array->rank == 2 ? array->shape[1] : 1);
    double *values = malloc(count * sizeof *values);
    if (!values) return diag_no_memory(diag);
    bool ok = archive_read(archive, array, (size_t[]){0, 0}, array->shape, values, diag);
    for (size_t i = 0; ok && i < count; i++) to[i] = (float)values[i];
    free(values);
    return ok;
}

static bool read_values(Weights *weights, Archive *archive, Diag *diag) {
    weights->values = calloc(weights_count(weights), sizeof(float));
    bool ok = weights->values || diag_no_memory(diag);
    for (int i = 0; ok && i < weights->layers; i++)
        ok =
            read_part(archive, find_part(archive, "weight", i), weights_matrix(weights, i), diag) &&
            read_part(archive, find_part(archive, "bias", i), weights_bias(weights, i), diag);
    return ok && weights_check_finite(weights, archive->place, archive->name, diag);
}

/* Checked here, since the advice that archive_open gives on other formats is meant for maps. */
static bool is_of_other_format(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || LIBRARY_CALL(H5Fis_hdf5(path)) == 0);
}

bool weights_read(Weights *out, const char *path, const char *name, Place place, int max_width,
                  Diag *diag) {
    Archive archive;
    Weights weights = {0};
    if (is_of_other_format(path))
        return diag_refuse(diag, place, "%s: this is not HDF5; %s", name, LAYOUT);
    if (!archive_open(&archive, path, name, place, &(ArchiveRequest){0}, diag)) return false;
    bool ok =
        read_shapes(&weights, &archive, max_width, diag) && read_values(&weights, &archive, diag);
    archive_close(&archive);
    if (ok) *out = weights;
    else weights_free(&weights);
    return ok;
}
