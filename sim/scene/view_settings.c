/* view_settings.c: zooms and pans the visible box. */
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
