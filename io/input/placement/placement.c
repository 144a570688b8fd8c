/* placement.c: chooses between linear, mean and nearest, and keeps each column's place. */
#include "io/input/placement/placement.h"

#include "io/util/minmax.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Opening */

/* Where one axis takes the mean, so does another that is finer at all, or amounts would be lost. */
static bool choose_aligned(MapPlacement *placement, const SourceFile *source, Between given,
                           Diag *diag) {
    const GriddedRequest *request = placement->request;
    const SourceAxis *axes = placement->locator.axes;
    double fineness[2] = {aligned_fineness(&axes[0], 0, request),
                          aligned_fineness(&axes[1], 1, request)};
    bool is_fine = fmax(fineness[0], fineness[1]) >= TWICE_AS_FINE;
    for (int role = 0; role < 2; role++) {
        placement->between[role] = given                               ? given
                                   : is_fine && fineness[role] > 0.999 ? BETWEEN_MEAN
                                                                       : BETWEEN_LINEAR;
        if (!aligned_check_coverage(&axes[role], source, role, placement->between[role], request,
                                    diag))
            return false;
    }
    return true;
}

static bool choose_warped(MapPlacement *placement, const SourceFile *source, Between given,
                          Diag *diag) {
    double fineness = 0;
    if (!warped_survey(&fineness, &placement->locator, source, placement->request, diag))
        return false;
    placement->between[0] = placement->between[1] = given                       ? given
                                                    : fineness >= TWICE_AS_FINE ? BETWEEN_MEAN
                                                                                : BETWEEN_LINEAR;
    return true;
}

static char *key_of(const SourceFile *source) {
    const char *names[2] = {"", ""};
    for (int role = 0; role < 2; role++)
        if (source->along[role] != NO_DIMENSION)
            names[role] = source->variable.dimensions[source->along[role]].name;
    const ArchiveArray *positions = source->layout.positions[0];
    char *key = NULL;
    return asprintf(&key, "%s %s %s %s", source->archive.name, names[0], names[1],
                    positions ? positions->name : "") < 0
               ? NULL
               : key;
}

bool placements_get(MapPlacement **out, MapPlacements *placements, SourceFile *source,
                    const GriddedRequest *request, Diag *diag) {
    char *key = key_of(source);
    for (size_t i = 0; key && i < placements->count; i++) {
        *out = placements->at[i];
        if (strcmp((*out)->key, key) != 0) continue;
        free(key);
        return true;
    }
    MapPlacement *placement = *out = key ? calloc(1, sizeof *placement) : NULL;
    if (!placement || !LIST_PUSH(*placements, placement)) {
        free(key);
        free(placement);
        return diag_no_memory(diag);
    }
    *placement = (MapPlacement){.request = request, .key = key};
    Between given = source_file_between(source, request);
    return locator_open(&placement->locator, source, request, diag) &&
           (placement->locator.is_aligned ? choose_aligned : choose_warped)(placement, source,
                                                                            given, diag);
}

/* Footprints */

void placement_footprint(ColumnFootprint *out, const MapPlacement *placement, int i, int j) {
    const GriddedRequest *request = placement->request;
    if (placement->locator.is_aligned) {
        out->taps[0] = placement->aligned[0].cells[i];
        out->taps[1] = placement->aligned[1].cells[j];
        out->area = out->taps[0].width * out->taps[1].width;
        out->is_quadrilateral = false;
        return;
    }
    const WarpedColumns *warped = &placement->warped;
    size_t column = (size_t)j * (size_t)request->local_cells[0] + (size_t)i;
    double centre[2] = {warped->centres[0][column], warped->centres[1][column]};
    const FileRange *ranges = placement->locator.ranges;
    if (placement->between[0] == BETWEEN_MEAN) {
        warped_corners(out->corners, warped, request, i, j);
        footprint_outline(out, ranges, centre);
        /* Beside a pole a cell is no quadrilateral in degrees, and east turns within it. */
        bool is_wide = ranges[0].wraps && (size_t)out->taps[0].count > 2 + ranges[0].length / 16;
        if (!is_wide || !locator_is_near_pole(&placement->locator, centre)) return;
    }
    footprint_at(out, ranges, centre, placement->between[0]);
}

static void include(IndexBox *box, int axis, const FileTaps *taps) {
    if (taps->count == 0) return;
    box->begin[axis] = MIN_OF(box->begin[axis], taps->first);
    box->end[axis] = MAX_OF(box->end[axis], taps->first + taps->count);
}

static IndexBox bound_footprints(const MapPlacement *placement, ColumnBox columns) {
    IndexBox box = {{PTRDIFF_MAX, PTRDIFF_MAX, 0}, {PTRDIFF_MIN, PTRDIFF_MIN, 1}};
    if (placement->locator.is_aligned) {
        for (int axis = 0; axis < 2; axis++)
            for (int i = columns.begin[axis]; i < columns.end[axis]; i++)
                include(&box, axis, &placement->aligned[axis].cells[i]);
        return box;
    }
    for (int j = columns.begin[1]; j < columns.end[1]; j++) {
        for (int i = columns.begin[0]; i < columns.end[0]; i++) {
            ColumnFootprint footprint;
            placement_footprint(&footprint, placement, i, j);
            if (!footprint.taps[0].count || !footprint.taps[1].count) continue;
            for (int axis = 0; axis < 2; axis++) include(&box, axis, &footprint.taps[axis]);
        }
    }
    return box;
}

IndexBox placement_box(const MapPlacement *placement, ColumnBox columns) {
    ColumnBox all = placement_all_columns(placement);
    return memcmp(&columns, &all, sizeof all) == 0 ? placement->whole_box
                                                   : bound_footprints(placement, columns);
}

/* Preparing */

static void release(MapPlacement *placement) {
    for (int role = 0; role < 2; role++) aligned_free(&placement->aligned[role]);
    warped_free(&placement->warped);
    placement->is_prepared = false;
}

static bool prepare(MapPlacement *placement, Diag *diag) {
    const Locator *locator = &placement->locator;
    release(placement);
    if (!locator->is_aligned)
        return warped_create(&placement->warped, locator, placement->between[0], placement->request,
                             diag);
    for (int role = 0; role < 2; role++)
        if (!aligned_create(&placement->aligned[role], &locator->axes[role], role,
                            placement->between[role], placement->request, diag))
            return false;
    return true;
}

bool placements_prepare(MapPlacements *placements, Diag *diag) {
    for (size_t i = 0; i < placements->count; i++) {
        MapPlacement *placement = placements->at[i];
        if (placement->is_prepared) continue;
        if (!prepare(placement, diag)) return false;
        placement->whole_box = bound_footprints(placement, placement_all_columns(placement));
        placement->is_prepared = true;
    }
    return true;
}

void placements_release(MapPlacements *placements) {
    for (size_t i = 0; i < placements->count; i++) release(placements->at[i]);
}

void placements_free(MapPlacements *placements) {
    placements_release(placements);
    for (size_t i = 0; i < placements->count; i++) {
        locator_free(&placements->at[i]->locator);
        free(placements->at[i]->key);
        free(placements->at[i]);
    }
    free(placements->at);
    *placements = (MapPlacements){0};
}
