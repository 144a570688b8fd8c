/* output_rows.c: finds a variable by its name, and converts its values. */
#include "viz/playback/output_rows.h"

#include <stdio.h>
#include <string.h>

bool output_rows_refuse_change(OutputSource source, const char *name, Diag *diag) {
    return diag_refuse(diag, (Place){source.path, 0},
                       "%s is missing, or is not as it was when the output was opened", name);
}

bool output_rows_read(OutputSource source, const char *prefix, const char *name, size_t first,
                      size_t count, double *out, Diag *diag) {
    char full[512];
    snprintf(full, sizeof full, "%s%s%s", prefix, *prefix ? "_" : "", name);
    const DatasetVariable *variable = dataset_reader_find(source.reader, full);
    if (!variable || variable->rank != 1 || dataset_item_bytes(variable->type) == 1)
        return output_rows_refuse_change(source, full, diag);
    if (!dataset_reader_read(source.reader, variable, first, count, out, diag)) return false;
    /* Converts in place, backwards, so that no unconverted value is overwritten. */
    for (size_t i = count; variable->type != DATASET_DOUBLE && i-- > 0;) {
        union {
            float real;
            int64_t integer;
        } raw;
        memcpy(&raw, (char *)out + i * dataset_item_bytes(variable->type),
               dataset_item_bytes(variable->type));
        out[i] = variable->type == DATASET_FLOAT ? (double)raw.real : (double)raw.integer;
    }
    return true;
}

bool output_rows_read_ids(OutputSource source, const char *kind, size_t first, size_t count,
                          int64_t *out, Diag *diag) {
    char name[512];
    snprintf(name, sizeof name, "%s_id", kind);
    const DatasetVariable *variable = dataset_reader_find(source.reader, name);
    if (!variable || variable->rank != 1 || variable->type != DATASET_INT64)
        return output_rows_refuse_change(source, name, diag);
    return dataset_reader_read(source.reader, variable, first, count, out, diag);
}
