/* regrid.c: cuts the grid until each part's values fit a block, and applies `missing` and
   `outside` to each cell. */
#include "io/input/gridded/regrid.h"

#include "io/input/gridded/column.h"
#include "io/input/gridded/interpolate.h"
#include "io/util/hash.h"
#include "io/util/minmax.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* A cell that lacks less than this share is covered but for rounding. */
static const double SLIVER = 1e-6;

typedef struct {
    const MapVariables *variables;
    bool only_finds_gaps;
    const GriddedRequest *request;
    Regridded *out;
    ColumnReader readers[MAX_COMPONENTS];
    bool counts_gaps;         /* a mean takes them as `missing`, instead of leaving them out */
    ColumnRun *runs;          /* for each component; NULL unless they all interpolate */
    bool (*is_done)[MAX_RUN]; /* for each cell of the current run, by height */
    Diag *diag;
} Regridder;

size_t regrid_cell_count(const GriddedRequest *request) {
    const int *cells = request->local_cells;
    return (size_t)cells[0] * (size_t)cells[1] * (size_t)cells[2];
}

static double centre_of(const GriddedRequest *request, const int cell[3], int axis) {
    return request_coordinate(request, axis, request_cell(request, axis, cell[axis]) + 0.5);
}

bool regrid_append_cell(const GriddedRequest *request, const int cell[3], Diag *diag) {
    for (int axis = 0; axis < request->axes && axis < 3; axis++)
        diag_append(diag, "%s %c = %.9g", axis ? "," : " at", "xyz"[axis],
                    centre_of(request, cell, axis));
    return false;
}

/* One cell */

/* Moves a value towards a fill, by that fill's share of the cell. */
static bool blend_fill(const Regridder *regridder, double *value, const GriddedFill *fill,
                       double share, const int cell[3]) {
    const GriddedRequest *request = regridder->request;
    double position[3] = {centre_of(request, cell, 0), centre_of(request, cell, 1),
                          centre_of(request, cell, 2)},
           filled = fill->at ? fill->at(fill->data, position) : 0;
    *value = share == 1 ? filled : *value + share * (filled - *value);
    if (isfinite(filled)) return true;
    diag_refuse(regridder->diag, request->file_place, "%s: `%s` is not a finite number",
                request->path, fill == &request->missing ? "missing" : "outside");
    return regrid_append_cell(request, cell, regridder->diag);
}

static bool refuse_outside(const Regridder *regridder, const ColumnReader *reader,
                           const int cell[3]) {
    const SourceFile *source = &reader->component->source;
    const FileTaps *across = reader->values.footprint.taps;
    Diag *diag = regridder->diag;
    archive_refuse(&source->archive, diag, "'%s' does not reach the cell",
                   source->variable.array->name);
    regrid_append_cell(regridder->request, cell, diag);
    if (reader->heights.levels && across[0].is_inside && across[1].is_inside)
        diag_append(diag, ", where its levels hold from a height of %.6g to %.6g m",
                    reader->heights.floor, reader->heights.ceiling);
    return diag_append(diag, "; move the grid, or say with `outside` what stands beyond the file");
}

static bool store(const Regridder *regridder, int layer, size_t index, double value) {
    const GriddedRequest *request = regridder->request;
    void *cells = regridder->out->layers[layer];
    if (!request->single) ((double *)cells)[index] = value;
    else if (fabs(value) <= FLT_MAX) ((float *)cells)[index] = (float)value;
    else
        return diag_refuse(regridder->diag, request->file_place,
                           "%s: %g is too large for single precision; mark it as a fill value in "
                           "the file, or set `[run] precision = double`",
                           request->path, value);
    return true;
}

static bool mark_gap(const Regridder *regridder, size_t index) {
    Regridded *out = regridder->out;
    if (!out->gaps && !(out->gaps = calloc(regrid_cell_count(regridder->request), sizeof(bool))))
        return diag_no_memory(regridder->diag);
    return out->gaps[index] = true;
}

static bool fill(const Regridder *regridder, double *value, const CellEstimate *estimate,
                 bool is_gap, const int cell[3]) {
    const GriddedRequest *request = regridder->request;
    double missing = regridder->counts_gaps ? 1 - estimate->filled : is_gap && request->missing.at,
           outside = request->outside.at ? 1 - estimate->covered : 0;
    return (missing < SLIVER || estimate->covered == 0 ||
            blend_fill(regridder, value, &request->missing, missing, cell)) &&
           (outside < SLIVER || blend_fill(regridder, value, &request->outside, outside, cell));
}

/* A local cell, with its column's index and its own. */
typedef struct {
    int at[3];
    size_t column, index;
    uint64_t hash;
} LocalCell;

static bool estimate_cell(Regridder *regridder, LocalCell *cell) {
    int count = regridder->variables->count;
    CellEstimate estimates[MAX_COMPONENTS] = {0};
    bool is_gap = true;
    for (int c = 0; c < count; c++) {
        if (!column_reader_estimate(&estimates[c], &regridder->readers[c], cell->at[2],
                                    regridder->diag))
            return false;
        if (!estimates[c].is_inside && !regridder->request->outside.at)
            return refuse_outside(regridder, &regridder->readers[c], cell->at);
        cell->hash = hash_word(cell->hash, estimates[c].hash);
        is_gap &= !estimates[c].has_value && estimates[c].covered > 0;
    }
    /* In a channel one cell wide, nothing flows through the closed faces. */
    for (int c = 0; !is_gap && c < count; c++)
        if (count > 1 && !estimates[c].has_value && !regridder->counts_gaps) estimates[c].mean = 0;
    rotation_apply(&regridder->variables->rotation, cell->column, &estimates[0].mean,
                   &estimates[1].mean);
    for (int c = 0; c < count; c++)
        if (!fill(regridder, &estimates[c].mean, &estimates[c], is_gap, cell->at) ||
            !store(regridder, c, cell->index, estimates[c].mean))
            return false;
    return !is_gap || mark_gap(regridder, cell->index);
}

/* The grid */

/* An owned cell's index in the whole grid. Only halos wrap. */
static uint64_t global_index(const GriddedRequest *request, const int cell[3]) {
    uint64_t index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index =
            index * (uint64_t)request->cells[axis] + (uint64_t)(request->first[axis] + cell[axis]);
    return index;
}

static LocalCell local_cell(const GriddedRequest *request, int i, int j, int k) {
    size_t width = (size_t)request->local_cells[0], column = (size_t)j * width + (size_t)i;
    return (LocalCell){
        {i, j, k}, column, column + (size_t)k * width * (size_t)request->local_cells[1], 0};
}

static uint64_t hash_of_cell(uint64_t hash, uint64_t index) {
    return hash_word(hash, index * 0x9e3779b97f4a7c15U);
}

/* Stores the cells at one height that can be interpolated, and marks them. */
static bool interpolate_run(Regridder *regridder, LocalCell first) {
    const GriddedRequest *request = regridder->request;
    int count = regridder->variables->count, k = first.at[2];
    double values[MAX_COMPONENTS][MAX_RUN] = {0};
    uint64_t hashes[MAX_RUN] = {0}, index = global_index(request, first.at), sum = 0;
    for (int c = 0; c < count; c++)
        column_run_interpolate(&regridder->runs[c], &regridder->readers[c].values.block,
                               &regridder->variables->components[c].vertical.taps.cells[k],
                               values[c], hashes);
    bool *is_done = regridder->is_done[k];
    bool owns_row = request_owns(request, (int[]){request->halo_below[0], first.at[1], k});
    int length = regridder->runs->count, begin = request->halo_below[0] - first.at[0],
        end = request->local_cells[0] - request->halo_above[0] - first.at[0];
    for (int n = 0; n < length; n++) {
        is_done[n] = true;
        for (int c = 0; c < count; c++) is_done[n] &= !isnan(values[c][n]);
        if (is_done[n] && n >= begin && n < end)
            sum += hash_of_cell(hashes[n], index + (uint64_t)n);
    }
    if (owns_row) regridder->out->hash += sum;
    for (int n = 0; count > 1 && n < length; n++)
        rotation_apply(&regridder->variables->rotation, first.column + (size_t)n, &values[0][n],
                       &values[1][n]);
    for (int c = 0; c < count; c++)
        for (int n = 0; n < length; n++)
            if (is_done[n] && !store(regridder, c, first.index + (size_t)n, values[c][n]))
                return false;
    return true;
}

/* The cells that interpolation has left in a run's nth column. */
static bool estimate_column(Regridder *regridder, int i, int j, int n) {
    const GriddedRequest *request = regridder->request;
    bool has_moved = false;
    for (int k = 0; k < request->local_cells[2]; k++) {
        if (regridder->is_done[k][n]) continue;
        for (int c = 0; !has_moved && c < regridder->variables->count; c++)
            column_reader_move(&regridder->readers[c], i, j);
        has_moved = true;
        LocalCell cell = local_cell(request, i, j, k);
        if (!estimate_cell(regridder, &cell)) return false;
        if (request_owns(request, cell.at))
            regridder->out->hash += hash_of_cell(cell.hash, global_index(request, cell.at));
    }
    return true;
}

static bool regrid_run(Regridder *regridder, int first, int count, int j) {
    bool is_finished = regridder->runs != NULL;
    for (int c = 0; regridder->runs && c < regridder->variables->count; c++)
        column_run_locate(&regridder->runs[c], regridder->variables->components[c].placement, first,
                          count, j);
    for (int k = 0; regridder->runs && k < regridder->request->local_cells[2]; k++) {
        if (!interpolate_run(regridder, local_cell(regridder->request, first, j, k))) return false;
        is_finished &= !memchr(regridder->is_done[k], false, (size_t)count);
    }
    for (int n = 0; !is_finished && n < count; n++)
        if (!estimate_column(regridder, first + n, j, n)) return false;
    return true;
}

static double count_columns(ColumnBox box) {
    return (double)(box.end[0] - box.begin[0]) * (box.end[1] - box.begin[1]);
}

static bool regrid_box(Regridder *regridder, ColumnBox box) {
    int count = regridder->variables->count;
    bool fits = true, is_whole = regridder->only_finds_gaps;
    for (int c = 0; c < count; c++)
        fits &= column_reader_select(&regridder->readers[c], box) <= MAX_BLOCK_VALUES;
    if (!fits && count_columns(box) > 1) {
        int axis = box.end[1] - box.begin[1] >= box.end[0] - box.begin[0];
        ColumnBox low = box, high = box;
        low.end[axis] = high.begin[axis] = box.begin[axis] + (box.end[axis] - box.begin[axis]) / 2;
        return regrid_box(regridder, low) && regrid_box(regridder, high);
    }
    for (int c = 0; c < count; c++) {
        const Sampler *values = &regridder->readers[c].values;
        if (!column_reader_load(&regridder->readers[c], regridder->diag)) return false;
        is_whole &= column_reader_is_whole(&regridder->readers[c]);
        regridder->out->bytes +=
            source_file_read_bytes(values->source, index_box_size(&values->wanted));
    }
    if (is_whole) return true;
    regridder->out->bytes += 16 * count_columns(box) * regridder->request->local_cells[2];
    for (int j = box.begin[1]; j < box.end[1]; j++)
        for (int i = box.begin[0]; i < box.end[0]; i += MAX_RUN)
            if (!regrid_run(regridder, i, MIN_OF(box.end[0] - i, MAX_RUN), j)) return false;
    return true;
}

static bool allocate_runs(Regridder *regridder) {
    int count = regridder->variables->count;
    bool interpolates = true;
    for (int c = 0; c < count; c++) interpolates &= regridder->readers[c].interpolates;
    regridder->is_done =
        calloc((size_t)regridder->request->local_cells[2], sizeof *regridder->is_done);
    if (interpolates) regridder->runs = calloc(MAX_COMPONENTS, sizeof *regridder->runs);
    return (regridder->is_done && (regridder->runs || !interpolates)) ||
           diag_no_memory(regridder->diag);
}

bool regrid(Regridded *out, MapVariables *variables, size_t slice, bool only_finds_gaps,
            Diag *diag) {
    const GriddedRequest *request = &variables->components[0].request;
    int count = variables->count;
    Regridder regridder = {variables, only_finds_gaps, request, out, .diag = diag};
    free(out->gaps);
    out->gaps = NULL;
    out->hash = 0;
    out->bytes = 0;
    bool ok = map_variables_prepare(variables, diag);
    for (int c = 0; ok && c < count; c++) {
        if (!out->layers[c])
            out->layers[c] = calloc(regrid_cell_count(request),
                                    request->single ? sizeof(float) : sizeof(double));
        ok = (out->layers[c] || diag_no_memory(diag)) &&
             column_reader_open(&regridder.readers[c], &variables->components[c], slice, diag);
    }
    regridder.counts_gaps = variables->components[0].counts_gaps;
    ok = ok && allocate_runs(&regridder) &&
         regrid_box(&regridder, placement_all_columns(variables->components[0].placement));
    for (int c = 0; c < count; c++) column_reader_close(&regridder.readers[c]);
    free(regridder.runs);
    free(regridder.is_done);
    return ok;
}

void regridded_free(Regridded *regridded) {
    for (int c = 0; c < MAX_COMPONENTS; c++) free(regridded->layers[c]);
    free(regridded->gaps);
    *regridded = (Regridded){0};
}
