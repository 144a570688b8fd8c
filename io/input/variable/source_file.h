/* source_file.h: one open file of a map, with each dimension of its variable either assigned to an
   axis or to time, or fixed at one index. */
#pragma once

#include "io/input/archive/packing.h"
#include "io/input/variable/layout.h"
#include "io/units/units.h"

/* A zeroed SourceFile is closed. A SourceFile borrows its name, and the request's place. */
typedef struct {
    Archive archive;
    SourceVariable variable;
    Layout layout;
    Packing packing;
    Conversion conversion;        /* of the unpacked values; none until the caller sets it */
    int along[ROLE_NONE];         /* the dimensions that run along x, y, z and time, if any */
    size_t fixed[ARRAY_MAX_RANK]; /* the index at which each other dimension is read */
    size_t
        first_column; /* the stored index along x that counts as 0; the others follow, and wrap */
    bool repeats_column; /* the last is the first again, at 360 degrees, and is left out */
} SourceFile;

/* A failure leaves *out closed. */
bool source_file_open(SourceFile *out, const char *path, const char *name,
                      const GriddedRequest *request, Diag *diag);
void source_file_close(SourceFile *source);

/* Reads the coordinate of a dimension that has one. The caller frees the values. */
bool source_file_read_coordinate(SourceFile *source, int d, double **values, Diag *diag);

bool source_file_has_variable(bool *out, const char *path, const char *name,
                              const GriddedRequest *request, Diag *diag);

/* Another array of an open file, with the same dimensions selected. The view borrows the file, and
   is not closed. */
bool source_file_view(SourceFile *view, const SourceFile *source, const ArchiveArray *array,
                      Diag *diag);

/* Of the dimension along an axis. Without one, these give 1, NULL and "". */
size_t source_file_length(const SourceFile *source, int role);
const ArchiveArray *source_file_coordinate(const SourceFile *source, int role);
const char *source_file_axis_units(const SourceFile *source, int role);

/* Whether the coordinate along an axis is a longitude or a latitude. */
bool source_file_is_degrees(const SourceFile *source, int role);

/* The request's `between`, which for classes is by default the nearest. */
Between source_file_between(const SourceFile *source, const GriddedRequest *request);

/* An estimate of the bytes that reading this many values takes from the file. */
double source_file_read_bytes(const SourceFile *source, size_t count);

/* Adds to the message the values that `select` may take for a dimension. Returns false. */
bool source_file_append_choices(SourceFile *source, int d, Diag *diag);
