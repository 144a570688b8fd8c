/* vertical.c: tells heights from other levels. */
#include "io/input/gridded/vertical.h"

#include "io/text/word.h"
#include "io/util/minmax.h"

#include <string.h>

static bool converts_to(const char *units, const char *wanted) {
    return *units && units_convert(&(Conversion){0}, units, wanted, &(Diag){0});
}

/* What the levels are, if they are no heights; else NULL. The levels of a weather or ocean file are
   heights only if they say so. */
static const char *kind_of_levels(const SourceFile *source, bool is_geographic) {
    static const char OTHER[] = "a model's own levels";
    const ArchiveArray *coordinate = source_file_coordinate(source, ROLE_Z);
    bool is_model_level =
        role_is_model_level(source->variable.dimensions[source->along[ROLE_Z]].name);
    if (!coordinate) return is_geographic || is_model_level ? OTHER : NULL;
    const char *units = archive_attribute_text(coordinate, "units"),
               *standard_name = archive_attribute_text(coordinate, "standard_name");
    if (strstr(standard_name, "_coordinate") || strstr(standard_name, "level_number") ||
        archive_attribute(coordinate, "formula_terms") ||
        strstr(archive_attribute_text(coordinate, "long_name"), "generalized"))
        return OTHER;
    if (converts_to(units, "m")) return NULL;
    if (converts_to(units, "Pa") || role_is_pressure(coordinate)) return "pressure levels";
    if (is_model_level) return OTHER;
    return is_geographic && (*units || !role_is_length(coordinate)) ? OTHER : NULL;
}

static bool refuse_levels(SourceFile *source, const char *kind, const GriddedRequest *request,
                          Diag *diag) {
    int d = source->along[ROLE_Z];
    const char *name = source->variable.dimensions[d].name;
    archive_refuse(&source->archive, diag, "'%s' of ", name);
    variable_append(&source->variable, diag);
    diag_append(diag, " counts %s, and the file does not give their heights above %s; ", kind,
                request->is_above_ground ? "the ground" : "the sea");
    diag_append(diag,
                "add those to it (the geopotential, WRF's PH and PHB, or the arrays of "
                "`formula_terms`), or set `select.%s` to ",
                name);
    return source_file_append_choices(source, d, diag);
}

/* The top level of an ocean holds up to the surface. */
static void orient_depths(SourceAxis *axis, const GriddedRequest *request) {
    const double *points = axis->points;
    FileRange *range = &axis->range;
    if (!range->has_cells && points[0] >= 0 && points[0] <= points[1] - points[0]) {
        double factor = axis->factor;
        axis->factor = 1;
        range->edges[range->is_descending] = axis_index(axis, axis->edges[0] = 0);
        range->edges[!range->is_descending] = axis_index(axis, points[range->length - 1]);
        range->has_cells = true;
        axis->factor = factor;
    }
    /* If the grid lies wholly below zero, its z is the negated depth. */
    if (points[0] >= 0 && request_coordinate(request, 2, request->cells[2] - 0.5) < 0)
        axis->factor = -axis->factor;
}

static bool open_aligned(Vertical *vertical, SourceFile *source, const GriddedRequest *request,
                         Diag *diag) {
    SourceAxis *axis = &vertical->axis;
    const ArchiveArray *coordinate = source_file_coordinate(source, ROLE_Z);
    if (!axis_read(axis, source, ROLE_Z, request, diag) ||
        (request_is_si(request) && !axis_convert(axis, source, ROLE_Z, 1, diag)))
        return false;
    if (coordinate && role_is_depth(coordinate)) {
        orient_depths(axis, request);
        vertical->is_depth = axis->points[0] >= 0 && axis->factor > 0;
    }
    if (!vertical->between)
        vertical->between = aligned_fineness(axis, ROLE_Z, request) >= TWICE_AS_FINE
                                ? BETWEEN_MEAN
                                : BETWEEN_LINEAR;
    if (!aligned_check_coverage(axis, source, ROLE_Z, vertical->between, request, diag) ||
        !aligned_create(&vertical->taps, axis, ROLE_Z, vertical->between, request, diag))
        return false;
    ptrdiff_t first = (ptrdiff_t)axis->range.length, end = 0;
    for (int k = 0; k < request->local_cells[2]; k++) {
        const FileTaps *taps = &vertical->taps.cells[k];
        if (!taps->count) continue;
        first = MIN_OF(first, taps->first);
        end = MAX_OF(end, taps->first + taps->count);
    }
    vertical->first_level = end ? first : 0;
    vertical->level_count = end - vertical->first_level;
    return true;
}

bool vertical_open(Vertical *out, SourceFile *source, const MapPlacement *placement,
                   MapPlacements *placements, const GriddedRequest *request, Diag *diag) {
    *out = (Vertical){.between = source_file_between(source, request)};
    bool is_geographic = placement->locator.is_degrees || source->layout.is_model_grid ||
                         archive_attribute(source->variable.array, "grid_mapping") ||
                         request->projection;
    const char *kind =
        source->along[ROLE_Z] == NO_DIMENSION ||
                (placement->locator.axes[0].is_stretched && !source_file_coordinate(source, ROLE_Z))
            ? NULL
            : kind_of_levels(source, is_geographic);
    if (!kind) return open_aligned(out, source, request, diag);
    out->level_count = (ptrdiff_t)source_file_length(source, ROLE_Z);
    if (out->between != BETWEEN_NEAREST) out->between = BETWEEN_LINEAR;
    if (!heights_find(&out->heights, source, placements, request, diag)) return false;
    out->is_depth = out->heights.sign < 0;
    return out->heights.formula || refuse_levels(source, kind, request, diag);
}

void vertical_free(Vertical *vertical) {
    heights_free(&vertical->heights);
    axis_free(&vertical->axis);
    aligned_free(&vertical->taps);
}

bool vertical_check_same(const Vertical *vertical, SourceFile *source,
                         const GriddedRequest *request, const char *first, Diag *diag) {
    if (!vertical->heights.formula)
        return axis_check_same(&vertical->axis, source, ROLE_Z, request, first, diag);
    return source_file_length(source, ROLE_Z) == (size_t)vertical->level_count ||
           archive_refuse(&source->archive, diag, "it has %zu levels, but %s has %td",
                          source_file_length(source, ROLE_Z), first, vertical->level_count);
}
