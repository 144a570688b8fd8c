/* view_settings.c: zooms and pans the visible box, and says what the settings imply. */
#include "sim/scene/view_settings.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static bool is_visible_axis(const ViewSettings *view, const Catalogue *catalogue, int axis) {
    return axis < catalogue->axes && (view->mode == VIEW_VOLUME || axis != view->axis);
}

static void set_limits(ViewSettings *view, const Catalogue *catalogue, int axis, double low,
                       double length) {
    double cells = catalogue->cells[axis];
    length = fmin(length, cells);
    view->low[axis] = fmax(0, fmin(low, cells - length));
    view->high[axis] = fmin(cells, view->low[axis] + length);
}

void view_settings_zoom(ViewSettings *view, const Catalogue *catalogue, const double about[3],
                        double factor) {
    double longest = 0;
    for (int axis = 0; axis < 3; axis++)
        if (is_visible_axis(view, catalogue, axis))
            longest = fmax(longest, view->high[axis] - view->low[axis]);
    factor = fmin(factor, fmax(1, longest / 2)); /* zoom in no further than two cells */
    for (int axis = 0; axis < 3; axis++)
        if (is_visible_axis(view, catalogue, axis))
            set_limits(view, catalogue, axis,
                       about[axis] - (about[axis] - view->low[axis]) / factor,
                       (view->high[axis] - view->low[axis]) / factor);
}

void view_settings_pan(ViewSettings *view, const Catalogue *catalogue, const double shift[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (is_visible_axis(view, catalogue, axis))
            set_limits(view, catalogue, axis, view->low[axis] + shift[axis],
                       view->high[axis] - view->low[axis]);
}

void view_settings_show_all(ViewSettings *view, const Catalogue *catalogue) {
    for (int axis = 0; axis < 3; axis++)
        set_limits(view, catalogue, axis, 0, catalogue->cells[axis]);
}

const ShownKind *view_settings_coloured_kind(const ViewSettings *view) {
    for (int z_order = 0; z_order < view->kind_count; z_order++)
        if (view->kinds[z_order].state != VIEW_NONE) return &view->kinds[z_order];
    return NULL;
}

ShownLabels view_settings_labels(const ViewSettings *view, const Catalogue *catalogue) {
    const ShownKind *shown = view_settings_coloured_kind(view);
    const char **of_states = shown ? catalogue->kinds[shown->kind].labels : NULL;
    ShownLabels labels = {.text = of_states ? of_states[shown->state] : NULL};
    for (const char *at = labels.text; at && *at; at += *at == ' ', labels.count++) {
        int length = (int)strcspn(at, " ");
        if (length > labels.longest) labels.longest = length;
        at += length;
    }
    return labels;
}

int view_settings_layer_field(const ViewSettings *view, const Catalogue *catalogue,
                              ViewLayer layer) {
    const ViewContours *contours = &view->contours;
    if (layer == LAYER_FIELD) return view->field;
    if (!view_settings_is_plane(view, catalogue)) return VIEW_NONE;
    int field = layer == LAYER_BASE ? view->base.field
                : contours->shown   ? contours->field
                                    : VIEW_NONE;
    return field == view->field ? VIEW_NONE : field;
}

const ViewClasses *view_settings_classes(const ViewSettings *view, int field) {
    for (int i = 0; field != VIEW_NONE && i < 2; i++)
        if (view->classes[i].count && view->classes[i].field == field) return &view->classes[i];
    return NULL;
}

const ViewClass *view_settings_find_class(const ViewClasses *classes, double value) {
    for (int i = 0; i < classes->count; i++)
        if (fabs(value - classes->at[i].value) < 0.5) return &classes->at[i];
    return NULL;
}

int view_settings_profile_axis(const ViewSettings *view, const Catalogue *catalogue) {
    unsigned lacks = view->field == VIEW_NONE ? 0 : catalogue->fields[view->field].lacks;
    unsigned has = ((1U << catalogue->axes) - 1) & ~lacks;
    return has == 1 ? 0 : has == 2 ? 1 : has == 4 ? 2 : VIEW_NONE;
}

void view_settings_fit(ViewSettings *view, const Catalogue *catalogue) {
    const CatalogueField *field = view->field == VIEW_NONE ? NULL : &catalogue->fields[view->field];
    for (int axis = 0; field && catalogue->axes == 3 && axis < 3; axis++) {
        if (!(field->lacks >> axis & 1)) continue;
        double position = catalogue_position(catalogue, axis, field->at[axis]) + 1e-6;
        view->mode = VIEW_SLICE;
        view->axis = axis;
        view->layer = (int)fmax(0, fmin(position, catalogue->cells[axis] - 1));
    }
}
