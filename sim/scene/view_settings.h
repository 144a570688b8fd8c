/* view_settings.h: what a picture shows of a catalogue, and how: the values of [view]. */
#pragma once

#include "sim/scene/catalogue.h"
#include "sim/scene/colour.h"

enum { VIEW_NONE = -1, VIEW_MAX_KINDS = 8, VIEW_MAX_METRICS = 4, VIEW_MAX_TEXT = 128 };

typedef enum { VIEW_SLICE, VIEW_SUM, VIEW_VOLUME } ViewMode; /* in 1D and 2D, always a slice */
typedef enum { ASPECT_AUTO, ASPECT_EQUAL, ASPECT_FILL } ViewAspect;

/* A linear or logarithmic map from values to a colour bar, or to a plot's axis. */
typedef struct {
    bool fixed, log;
    double low, high;  /* if fixed; low < high, and on a log scale both are positive */
    Colormap colormap; /* unused for an axis */
} ValueScale;

/* A kind of agent that is drawn. */
typedef struct {
    int kind;      /* an index into the catalogue's kinds */
    int state;     /* the state that colours the agents, or VIEW_NONE to use `colour` */
    Colour colour; /* if zeroed, the kind gets a colour from the default palette */
} ShownKind;

/* It holds no pointers, so it can be copied and edited freely. */
typedef struct {
    int field; /* an index into the catalogue's fields, or VIEW_NONE */
    ValueScale field_scale;
    ShownKind kinds[VIEW_MAX_KINDS]; /* by z-order, bottom first; at most one has a state */
    ValueScale state_scale;
    int metrics[VIEW_MAX_METRICS]; /* indices into the catalogue's metrics */
    int kind_count, metric_count;

    ViewMode mode;
    int axis;  /* the normal of a slice, or the direction of a sum */
    int layer; /* the slice's cell index along that axis */
    /* A volume's camera, in degrees: (0, 0) faces along y, and (0, 90) down. |tilt| <= 90. */
    double turn, tilt;
    double low[3], high[3]; /* the visible box, in cells from the grid's low corner */
    ViewAspect aspect;
    bool arrows, dark;
    bool draft; /* draw a volume with fewer rays and samples, as the window does */
    char title[VIEW_MAX_TEXT], length_units[VIEW_MAX_TEXT], time_units[VIEW_MAX_TEXT];
} ViewSettings;

/* The grid axes that point right and up in a slice or a sum. */
static inline int view_settings_right_axis(const ViewSettings *view) {
    return view->axis == 0 ? 1 : 0;
}

static inline int view_settings_up_axis(const ViewSettings *view) {
    return view->axis == 2 ? 1 : 2;
}

/* The kind that is coloured by a state, or NULL. */
const ShownKind *view_settings_coloured_kind(const ViewSettings *view);

/* The labels of the state that colours a kind, if it has any. */
typedef struct {
    const char *text; /* with blanks between them */
    int count, longest;
} ShownLabels;
ShownLabels view_settings_labels(const ViewSettings *view, const Catalogue *catalogue);

/* These three keep the visible box inside the grid. `about` and `shift` are in cells. */
void view_settings_zoom(ViewSettings *view, const Catalogue *catalogue, const double about[3],
                        double factor);
void view_settings_pan(ViewSettings *view, const Catalogue *catalogue, const double shift[3]);
void view_settings_show_all(ViewSettings *view, const Catalogue *catalogue);
