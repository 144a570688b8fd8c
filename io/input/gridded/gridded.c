/* gridded.c: reads a map's time slices, and prefetches one on a thread. */
#include "io/input/gridded/gridded.h"

#include "io/input/gridded/slice_cache.h"
#include "io/input/timeline/time_lookup.h"
#include "io/util/hash.h"
#include "io/util/thread.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHECKED_BYTES = 512 << 20, /* a few seconds of reading, if compressed */
    MIN_READ_BYTES = 32 << 10      /* counted for a small read, because of its overhead */
};

/* A buffer for one slice, with the result of loading it. */
typedef struct {
    size_t slice;
    Regridded cells;
    bool ok; /* the cells hold the slice */
    Diag diag;
} SliceBuffer;

struct Gridded {
    GriddedRequest request;
    GriddedSelect *selects; /* owned; the request points to them */
    LIST(char *) texts;     /* owned; the request's strings */
    GriddedInfo info;
    bool is_image, refuses_gaps;
    const bool *excused;
    void *gap_layer;
    /* While the prefetch thread runs, only it may use the members below, except `current` and the
       times. */
    MapVariables variables;
    SliceBuffer current, prefetched;
    bool has_thread;
    pthread_t thread;
};

/* Opening */

static bool copy_text(Gridded *gridded, const char **text) {
    if (!*text) return true;
    if (!LIST_PUSH(gridded->texts, NULL)) return false;
    return (*text = gridded->texts.at[gridded->texts.count - 1] = strdup(*text)) != NULL;
}

static bool copy_request(Gridded *gridded, const GriddedRequest *given) {
    GriddedRequest *request = &gridded->request;
    *request = *given;
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= request->axes) {
            request->cells[axis] = request->local_cells[axis] = 1;
            request->origin[axis] = request->spacing[axis] = 0;
        }
        if (!request->local_cells[axis]) request->local_cells[axis] = request->cells[axis];
    }
    request->selects = gridded->selects = calloc(given->select_count + 1, sizeof *given->selects);
    if (!gridded->selects) return false;
    for (size_t i = 0; i < given->select_count; i++) {
        GriddedSelect *select = &gridded->selects[i];
        *select = given->selects[i];
        if (!copy_text(gridded, &select->dimension) || !copy_text(gridded, &select->place.file))
            return false;
    }
    return copy_text(gridded, &request->path) && copy_text(gridded, &request->variable) &&
           copy_text(gridded, &request->units) && copy_text(gridded, &request->file_place.file) &&
           copy_text(gridded, &request->variable_place.file);
}

static Timeline *timeline_of(const Gridded *gridded) {
    return (Timeline *)&gridded->variables.components[0].timeline;
}

static void describe(Gridded *gridded) {
    const Component *first = &gridded->variables.components[0];
    const Locator *locator = &first->placement->locator;
    GriddedInfo *info = &gridded->info;
    gridded->is_image = first->source.archive.is_image;
    *info = (GriddedInfo){gridded->variables.count,
                          first->units,
                          first->files.at[0].name,
                          locator->is_degrees && !locator->grid,
                          first->source.archive.is_table,
                          gridded->request.missing.at || first->source.archive.has_polygons,
                          .turn = rotation_largest(&gridded->variables.rotation)};
    for (int axis = 0; axis < 3; axis++) {
        bool is_length = axis == ROLE_Z ? !first->vertical.heights.formula : !locator->is_degrees;
        snprintf(info->axis_units[axis], sizeof info->axis_units[axis], "%s",
                 is_length ? source_file_axis_units(&first->source, axis) : "");
    }
}

bool gridded_open(Gridded **out, const GriddedRequest *request, Diag *diag) {
    Gridded *gridded = calloc(1, sizeof *gridded);
    if (!gridded) return diag_no_memory(diag);
    bool ok = (copy_request(gridded, request) || diag_no_memory(diag)) &&
              map_variables_open(&gridded->variables, &gridded->request, diag);
    if (ok) describe(*out = gridded);
    else gridded_close(gridded);
    return ok;
}

const GriddedInfo *gridded_info(const Gridded *gridded) { return &gridded->info; }

size_t gridded_slice_count(const Gridded *gridded) { return timeline_of(gridded)->slices.count; }

const Timeline *gridded_timeline(const Gridded *gridded) { return timeline_of(gridded); }

double gridded_slice_time(const Gridded *gridded, size_t slice) {
    return timeline_of(gridded)->slices.at[slice].time;
}

size_t gridded_first_slice(const Gridded *gridded) {
    return time_lookup_nth_used(timeline_of(gridded), 0);
}

/* Reading */

static void load_slice(Gridded *gridded, SliceBuffer *buffer) {
    TimeSlice *slice = &timeline_of(gridded)->slices.at[buffer->slice];
    buffer->ok = slice_cache_regrid(&buffer->cells, &gridded->variables, buffer->slice, false,
                                    &buffer->diag);
    /* A product, so that the subdomains' hashes still add up. */
    slice->hash = buffer->cells.hash * (hash_number(0, slice->file_time) | 1);
    slice->is_hashed = buffer->ok;
}

static void *prefetch_thread(void *data) {
    Gridded *gridded = data;
    load_slice(gridded, &gridded->prefetched);
    return NULL;
}

/* If no thread can be started, the slice is read on demand. */
static void start_prefetch(Gridded *gridded, size_t slice) {
    gridded->prefetched.slice = slice;
    gridded->prefetched.ok = false;
    gridded->has_thread = thread_start(&gridded->thread, prefetch_thread, gridded, &(Diag){0});
}

static void wait_for_prefetch(Gridded *gridded) {
    if (gridded->has_thread) pthread_join(gridded->thread, NULL);
    gridded->has_thread = false;
}

static const char *file_of(const Gridded *gridded, size_t slice) {
    return gridded->variables.components[0]
        .files.at[timeline_of(gridded)->slices.at[slice].file]
        .name;
}

static bool refuse_gap(const Gridded *gridded, size_t slice, const int cell[3], Diag *diag) {
    const Component *first = &gridded->variables.components[0];
    const char *file = file_of(gridded, slice);
    if (gridded->is_image)
        diag_refuse(diag, gridded->request.file_place, "%s: the picture is transparent", file);
    else
        diag_refuse(diag, gridded->request.file_place, "%s: '%s' has a missing value%s", file,
                    first->name, first->vertical.heights.formula ? ", or the ground," : "");
    regrid_append_cell(&gridded->request, cell, diag);
    if (gridded_slice_count(gridded) > 1)
        diag_append(diag, ", t = %.12g", gridded_slice_time(gridded, slice));
    return diag_append(diag, "; say with `missing` what stands there, or make such cells solid, "
                             "with `[grid] solid = missing(NAME)`");
}

static bool check_gaps(const Gridded *gridded, const SliceBuffer *buffer, Diag *diag) {
    const GriddedRequest *request = &gridded->request;
    const bool *gaps = gridded->refuses_gaps ? buffer->cells.gaps : NULL;
    size_t width = (size_t)request->local_cells[0], height = (size_t)request->local_cells[1];
    for (size_t i = 0, count = regrid_cell_count(request); gaps && i < count; i++) {
        if (!gaps[i] || (gridded->excused && gridded->excused[i])) continue;
        int cell[3] = {(int)(i % width), (int)(i / width % height), (int)(i / width / height)};
        if (request_owns(request, cell)) return refuse_gap(gridded, buffer->slice, cell, diag);
    }
    return true;
}

static bool make_current(Gridded *gridded, size_t slice, Diag *diag) {
    SliceBuffer *current = &gridded->current;
    if (current->ok && current->slice == slice) return true;
    wait_for_prefetch(gridded);
    if (gridded->prefetched.ok && gridded->prefetched.slice == slice) {
        SliceBuffer previous = *current;
        *current = gridded->prefetched;
        gridded->prefetched = previous;
    } else {
        current->slice = slice;
        load_slice(gridded, current);
    }
    if (!(current->ok = current->ok && check_gaps(gridded, current, &current->diag))) {
        *diag = current->diag;
        return false;
    }
    size_t next = 0;
    if (time_lookup_next(timeline_of(gridded), slice, &next) &&
        !(gridded->prefetched.ok && gridded->prefetched.slice == next))
        start_prefetch(gridded, next);
    return true;
}

static const void *expand_gaps(Gridded *gridded, Diag *diag) {
    const bool *gaps = gridded->current.cells.gaps, single = gridded->request.single;
    size_t count = regrid_cell_count(&gridded->request);
    free(gridded->gap_layer);
    void *layer = gridded->gap_layer = calloc(count, single ? sizeof(float) : sizeof(double));
    if (!layer) diag_no_memory(diag);
    for (size_t i = 0; layer && gaps && i < count; i++) {
        if (single) ((float *)layer)[i] = gaps[i];
        else ((double *)layer)[i] = gaps[i];
    }
    return layer;
}

const void *gridded_read(Gridded *gridded, size_t slice, int layer, Diag *diag) {
    if (!make_current(gridded, slice, diag)) return NULL;
    return layer == GAP_LAYER ? expand_gaps(gridded, diag) : gridded->current.cells.layers[layer];
}

bool gridded_refuse_gaps(Gridded *gridded, const bool *excused, Diag *diag) {
    const Timeline *timeline = timeline_of(gridded);
    gridded->refuses_gaps = true;
    gridded->excused = excused;
    if (!make_current(gridded, gridded_first_slice(gridded), diag) ||
        !check_gaps(gridded, &gridded->current, diag))
        return false;
    wait_for_prefetch(gridded);
    SliceBuffer scan = {.ok = true};
    size_t count = gridded_count_used(gridded, timeline->duration);
    double bytes = 0;
    for (size_t nth = 1; scan.ok && nth < count && bytes < MAX_CHECKED_BYTES; nth++) {
        scan.slice = time_lookup_nth_used(timeline, nth);
        scan.ok = slice_cache_regrid(&scan.cells, &gridded->variables, scan.slice, true, diag) &&
                  check_gaps(gridded, &scan, diag);
        bytes += fmax(scan.cells.bytes, MIN_READ_BYTES);
    }
    regridded_free(&scan.cells);
    return scan.ok;
}

bool gridded_is_constant(Gridded *gridded, bool *is_constant, Diag *diag) {
    const Timeline *timeline = timeline_of(gridded);
    size_t count = gridded_count_used(gridded, timeline->duration);
    uint64_t first = 0;
    *is_constant = true;
    for (size_t nth = 0; *is_constant && nth < count; nth++) {
        if (!make_current(gridded, time_lookup_nth_used(timeline, nth), diag)) return false;
        if (nth == 0) first = gridded->current.cells.hash;
        *is_constant = gridded->current.cells.hash == first;
    }
    return true;
}

/* Fingerprints */

size_t gridded_count_used(const Gridded *gridded, double time) {
    return time_lookup_count_used(timeline_of(gridded), time);
}

bool gridded_hash(Gridded *gridded, size_t nth, const char **file, uint64_t *hash, Diag *diag) {
    wait_for_prefetch(gridded);
    size_t number = time_lookup_nth_used(timeline_of(gridded), nth);
    const TimeSlice *slice = &timeline_of(gridded)->slices.at[number];
    if (!slice->is_hashed) {
        gridded->prefetched.slice = number;
        load_slice(gridded, &gridded->prefetched);
        if (!gridded->prefetched.ok) *diag = gridded->prefetched.diag;
    }
    *file = file_of(gridded, number);
    *hash = slice->hash;
    return slice->is_hashed;
}

/* Closing */

void gridded_release(Gridded *gridded) {
    wait_for_prefetch(gridded);
    map_variables_release(&gridded->variables);
    regridded_free(&gridded->current.cells);
    regridded_free(&gridded->prefetched.cells);
    free(gridded->gap_layer);
    gridded->gap_layer = NULL;
    gridded->current = gridded->prefetched = (SliceBuffer){0};
}

void gridded_close(Gridded *gridded) {
    if (!gridded) return;
    gridded_release(gridded);
    map_variables_free(&gridded->variables);
    for (size_t i = 0; i < gridded->texts.count; i++) free(gridded->texts.at[i]);
    free(gridded->texts.at);
    free(gridded->selects);
    free(gridded);
}
