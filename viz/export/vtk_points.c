/* vtk_points.c: writes a kind's agents as the vertices of a PolyData. */
#include "io/util/minmax.h"
#include "viz/export/table.h"
#include "viz/export/vtk_block.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH = EXPORT_BATCH_BYTES / (4 * sizeof(double)) }; /* rows at a time */

typedef struct {
    VtkWriter *writer;
    const char *group;
    ExportTable table;
    Slices rows;
    int64_t *counts; /* for each frame */
    double *buffer;  /* four batches */
} VtkPoints;

static bool read_rows(const VtkPoints *points, const DatasetVariable *variable, size_t done,
                      size_t count, void *values) {
    Export *export = points->writer->export;
    return dataset_reader_read(export->reader, variable, points->rows.first + done, count, values,
                               &export->diag);
}

/* The axis that the column is the position on, or -1. */
static int axis_of(const VtkPoints *points, const ExportColumn *column) {
    int axis = column->heading[0] - 'x';
    return axis >= 0 && axis < points->writer->export->catalogue->axes && !column->heading[1] ? axis
                                                                                              : -1;
}

static bool write_positions(const VtkPoints *points) {
    VtkWriter *writer = points->writer;
    double *positions = points->buffer, *values = points->buffer + (size_t)3 * BATCH;
    vtk_file_add_array(&writer->file, points->group, "Points",
                       (VtkShape){DATASET_DOUBLE, 2, {points->rows.count, 3}}, NULL);
    for (size_t done = 0; done < points->rows.count; done += BATCH) {
        size_t count = MIN_OF(points->rows.count - done, BATCH);
        memset(positions, 0, 3 * count * sizeof *positions);
        for (size_t k = 0; k < points->table.column_count; k++) {
            const ExportColumn *column = &points->table.columns[k];
            int axis = axis_of(points, column);
            if (axis < 0) continue;
            if (!read_rows(points, column->variable, done, count, values)) return false;
            for (size_t i = 0; i < count; i++)
                positions[3 * i + (size_t)axis] = export_number(column->variable->type, values, i);
        }
        vtk_file_write(&writer->file, points->group, "Points", done, count, positions);
        if (!vtk_block_check(writer)) return false;
    }
    return true;
}

static bool write_column(const VtkPoints *points, const char *group, const ExportColumn *column) {
    VtkWriter *writer = points->writer;
    vtk_file_add_array(&writer->file, group, column->heading,
                       (VtkShape){column->variable->type, 1, {points->rows.count}}, NULL);
    vtk_block_describe(writer, group, column->heading, column->variable);
    for (size_t done = 0; done < points->rows.count; done += BATCH) {
        size_t count = MIN_OF(points->rows.count - done, BATCH);
        if (!read_rows(points, column->variable, done, count, points->buffer)) return false;
        vtk_file_write(&writer->file, group, column->heading, done, count, points->buffer);
        if (!vtk_block_check(writer)) return false;
    }
    return true;
}

static bool write_states(const VtkPoints *points) {
    const char *group = vtk_block_add_group(points->writer, points->group, "PointData");
    bool ok = group != NULL;
    for (size_t i = 0; ok && i < points->table.column_count; i++) {
        const ExportColumn *column = &points->table.columns[i];
        if (axis_of(points, column) < 0 && strcmp(column->heading, "time") != 0)
            ok = write_column(points, group, column);
    }
    return ok;
}

/* Writes 0, 1 ... */
static void write_indices(const VtkPoints *points, const char *group, const char *name,
                          size_t length) {
    VtkFile *file = &points->writer->file;
    int64_t *indices = (int64_t *)points->buffer;
    vtk_file_add_array(file, group, name, (VtkShape){DATASET_INT64, 1, {length}}, NULL);
    for (size_t done = 0; done < length; done += BATCH) {
        size_t count = MIN_OF(length - done, BATCH);
        for (size_t i = 0; i < count; i++) indices[i] = (int64_t)(done + i);
        vtk_file_write(file, group, name, done, count, indices);
    }
}

/* Cell i is point i. All frames share the cells of the largest, which saves 16 bytes a row. VTK
   would also misplace cells that come after those of an empty frame. */
static bool write_cells(const VtkPoints *points, const char *name, const int64_t *counts) {
    VtkWriter *writer = points->writer;
    const char *group = vtk_block_add_group(writer, points->group, name);
    if (!group) return false;
    size_t most = 0;
    for (size_t i = 0; i < writer->frames.count; i++) most = MAX_OF(most, (size_t)counts[i]);
    vtk_block_add_series(writer, group, "NumberOfCells", 1, counts);
    vtk_block_add_series(writer, group, "NumberOfConnectivityIds", 1, counts);
    write_indices(points, group, "Connectivity", most);
    write_indices(points, group, "Offsets", most + 1);
    return true;
}

static bool write_steps(const VtkPoints *points, const size_t *starts) {
    VtkWriter *writer = points->writer;
    size_t frames = writer->frames.count;
    const char *group = pool_format(&writer->export->pool, "%s/Steps", points->group);
    int64_t *values = POOL_NEW(&writer->export->pool, int64_t, frames);
    if (!group || !values) return false;
    for (size_t i = 0; i < frames; i++) values[i] = 1;
    vtk_block_add_series(writer, group, "NumberOfParts", 1, values);
    for (size_t i = 0; i < frames; i++) values[i] = (int64_t)i;
    vtk_block_add_series(writer, group, "PartOffsets", 1, values);
    for (size_t i = 0; i < frames; i++) values[i] = (int64_t)(starts[i] - starts[0]);
    vtk_block_add_series(writer, group, "PointOffsets", 1, values);
    vtk_block_add_series(writer, group, "CellOffsets", 4, writer->zeros);
    vtk_block_add_series(writer, group, "ConnectivityIdOffsets", 4, writer->zeros);
    return true;
}

bool vtk_points_write(VtkWriter *writer, const char *group, const char *kind) {
    Export *export = writer->export;
    size_t frames = writer->frames.count;
    VtkPoints points = {writer, group, .counts = POOL_NEW(&export->pool, int64_t, frames)};
    const size_t *starts = export_find_rows(export, kind, writer->frames);
    if (!starts || !points.counts || !table_of_kind(&points.table, export, kind)) return false;
    if (!(points.buffer = malloc(EXPORT_BATCH_BYTES))) return diag_no_memory(&export->diag);
    points.rows = (Slices){starts[0], starts[frames] - starts[0]};
    for (size_t i = 0; i < frames; i++) points.counts[i] = (int64_t)(starts[i + 1] - starts[i]);
    vtk_file_set_text(&writer->file, group, ".", "Type", "PolyData");
    vtk_block_add_series(writer, group, "NumberOfPoints", 1, points.counts);
    bool ok = write_positions(&points) && write_states(&points) &&
              write_cells(&points, "Vertices", points.counts) &&
              write_cells(&points, "Lines", writer->zeros) &&
              write_cells(&points, "Polygons", writer->zeros) &&
              write_cells(&points, "Strips", writer->zeros) &&
              (!vtk_block_has_steps(writer) || write_steps(&points, starts));
    free(points.buffer);
    return ok;
}
