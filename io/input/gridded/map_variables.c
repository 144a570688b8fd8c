/* map_variables.c: opens each component, and checks that they make a vector. */
#include "io/input/gridded/map_variables.h"

#include "io/text/span.h"

#include <stdlib.h>
#include <string.h>

static bool split_names(MapVariables *variables, const GriddedRequest *request, Diag *diag) {
    if (!request->variable) {
        variables->count = 1;
        return true;
    }
    for (const char *name = request->variable;;) {
        const char *end = strchrnul(name, ',');
        Span word = span_trim((Span){name, end});
        if (variables->count == request->axes || variables->count == MAX_COMPONENTS ||
            span_length(word) == 0)
            return diag_refuse(diag, request->variable_place,
                               "`variable` takes one name, or one for each axis of a vector, and "
                               "the grid has %d",
                               request->axes);
        if (!(variables->names[variables->count++] = span_copy(word))) return diag_no_memory(diag);
        if (!*end) return true;
        name = end + 1;
    }
}

static bool check_times(const Component *first, const Component *other, Diag *diag) {
    const Timeline *a = &first->timeline, *b = &other->timeline;
    bool is_same = a->slices.count == b->slices.count;
    for (size_t i = 0; is_same && a->slices.count > 1 && i < a->slices.count; i++)
        is_same = fabs(a->slices.at[i].time - b->slices.at[i].time) <=
                  a->slices.at[i].rounding + b->slices.at[i].rounding;
    return is_same || diag_refuse(diag, first->request.variable_place,
                                  "%s: '%s' and '%s' have different times, %zu and %zu of them",
                                  first->request.path, first->name, other->name, a->slices.count,
                                  b->slices.count);
}

static bool check_order(const Component *u, Diag *diag) {
    const SourceFile *source = &u->source;
    const char *standard_name = archive_attribute_text(source->variable.array, "standard_name");
    bool is_second = strstr(standard_name, "northward") || strstr(standard_name, "_y_") ||
                     strncmp(standard_name, "y_", 2) == 0 || source->layout.is_staggered[1];
    return !is_second ||
           diag_refuse(diag, u->request.variable_place,
                       "%s: '%s' runs along y, but `variable` names the component along x first",
                       source->archive.name, u->name);
}

static bool is_described_as(const ArchiveArray *array, const char *word) {
    return strcasestr(archive_attribute_text(array, "standard_name"), word) ||
           strcasestr(archive_attribute_text(array, "long_name"), word);
}

/* An ocean model's w is upwards, though its levels are depths. Any other runs along its file's z,
   unless it says otherwise. */
static bool runs_against_z(const Component *w) {
    const ArchiveArray *array = w->source.variable.array;
    if (is_described_as(array, "downward")) return !w->vertical.is_depth;
    return w->vertical.is_depth &&
           (is_described_as(array, "upward") || w->vertical.heights.formula ||
            w->placement->locator.is_degrees);
}

static bool open_vector(MapVariables *variables, Diag *diag) {
    Component *u = &variables->components[0], *v = &variables->components[1];
    for (int c = 1; c < variables->count; c++)
        if (!check_times(u, &variables->components[c], diag)) return false;
    if (variables->count == 3 && runs_against_z(&variables->components[2]))
        component_reverse(&variables->components[2]);
    bool is_staggered = rotation_is_staggered(&u->source, u->placement, v->placement);
    if (is_staggered) {
        u->staggered_along = 0;
        v->staggered_along = 1;
    }
    if (!check_order(u, diag) ||
        !rotation_open(&variables->rotation, &u->source, u->placement, is_staggered, diag))
        return false;
    return variables->rotation.along != ALONG_AUTO ||
           diag_refuse(diag, u->request.variable_place,
                       "%s: the file's axes are turned from east and north, and it does not say "
                       "which '%s' and '%s' run along; set `along = file` or `along = earth`",
                       u->source.archive.name, u->name, v->name);
}

bool map_variables_open(MapVariables *out, const GriddedRequest *request, Diag *diag) {
    *out = (MapVariables){0};
    if (!split_names(out, request, diag)) return false;
    GriddedRequest own = *request;
    Component *first = &out->components[0];
    for (int c = 0; c < out->count; c++) {
        own.variable = out->names[c];
        if (!component_open(&out->components[c], &own, out->count > 1, &out->placements, diag))
            return false;
        own.units = first->units;
    }
    return out->count > 1 ? open_vector(out, diag)
                          : rotation_open(&out->rotation, &first->source, first->placement,
                                          first->source.layout.is_staggered[1], diag);
}

void map_variables_free(MapVariables *variables) {
    rotation_free(&variables->rotation);
    placements_free(&variables->placements);
    for (int c = 0; c < variables->count; c++) {
        component_free(&variables->components[c]);
        free(variables->names[c]);
    }
}

bool map_variables_prepare(MapVariables *variables, Diag *diag) {
    return placements_prepare(&variables->placements, diag) &&
           (variables->count == 1 || rotation_prepare(&variables->rotation, diag));
}

void map_variables_release(MapVariables *variables) {
    for (int c = 0; c < variables->count; c++) source_file_close(&variables->components[c].source);
    rotation_release(&variables->rotation);
    placements_release(&variables->placements);
}
