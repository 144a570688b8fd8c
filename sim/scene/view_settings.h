/* view_settings.h: what a picture shows of a catalogue, and how: the values of [view]. */
#pragma once

#include "sim/scene/catalogue.h"
#include "sim/scene/colour.h"

#include <limits.h>

enum { VIEW_NONE = -1, VIEW_MAX_KINDS = 8, VIEW_MAX_METRICS = 4, VIEW_MAX_TEXT = 128 };
enum { VIEW_MAX_TITLE = 768 }; /* bytes: a whole line, also of letters that take several */
enum { VIEW_MAX_LEVELS = 24, VIEW_MAX_CLASSES = 32, VIEW_MAX_TRACKS = 10000 };

/* The fields of one picture: the one in colour, the one under it, and the one that is contoured. */
typedef enum { LAYER_FIELD, LAYER_BASE, LAYER_CONTOURS, LAYER_COUNT } ViewLayer;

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
    int kind;         /* an index into the catalogue's kinds */
    int state;        /* the state that colours the agents, or VIEW_NONE to use `colour` */
    Colour colour;    /* if zeroed, the kind gets a colour from the default palette */
    double radius;    /* a length, or the factor on `radius_state`; 0 for dots */
    int radius_state; /* or VIEW_NONE */
} ShownKind;

typedef struct {
    double value;
    Colour colour;
    char name[VIEW_MAX_TEXT];
} ViewClass;

/* Names and colours for the values of one field. */
typedef struct {
    int field, count;
    ViewClass at[VIEW_MAX_CLASSES];
} ViewClasses;

/* What lies under the field: another field, an image, or neither. */
typedef struct {
    int field; /* or VIEW_NONE */
    ValueScale scale;
    char image[PATH_MAX]; /* its path, or "" */
    bool has_extent;
    double extent[2][2]; /* the image's low and high coordinates along x, and along y */
    double opacity;      /* of the field over it */
} ViewBase;

typedef struct {
    bool shown;
    int field;        /* or VIEW_NONE, for the field that is shown */
    ValueScale scale; /* for automatic levels, if `field` is set */
    int level_count;  /* 0: automatic */
    double levels[VIEW_MAX_LEVELS];
    Colour colour; /* if zeroed, black or white */
} ViewContours;

typedef struct {
    ShownKind kinds[VIEW_MAX_KINDS];
    int kind_count;
    int limit;       /* of each kind's tracks */
    double duration; /* may be infinite */
} ViewTracks;

/* It holds no pointers, so it can be copied and edited freely. */
typedef struct {
    int field; /* an index into the catalogue's fields, or VIEW_NONE */
    ValueScale field_scale;
    ShownKind kinds[VIEW_MAX_KINDS]; /* by z-order, bottom first; at most one has a state */
    ValueScale state_scale;
    int metrics[VIEW_MAX_METRICS]; /* indices into the catalogue's metrics */
    int kind_count, metric_count;
    ViewBase base;
    ViewContours contours;
    ViewTracks tracks;
    ViewClasses classes[2]; /* of the field, and of the base map, as [view] names them */

    ViewMode mode;
    int axis;  /* the normal of a slice, or the direction of a sum */
    int layer; /* the slice's cell index along that axis */
    /* A volume's camera, in degrees: (0, 0) faces along y, and (0, 90) down. |tilt| <= 90. */
    double turn, tilt;
    double low[3], high[3]; /* the visible box, in cells from the grid's low corner */
    ViewAspect aspect;
    double transparent; /* the fraction of the colour bar that is so in a volume; NaN: automatic */
    bool arrows, receptors, dark;
    bool draft; /* draw a volume with fewer rays and samples, as the window does */
    char title[VIEW_MAX_TITLE], length_units[VIEW_MAX_TEXT], time_units[VIEW_MAX_TEXT];
} ViewSettings;

/* The grid axes that point right and up in a slice or a sum. */
static inline int view_settings_right_axis(const ViewSettings *view) {
    return view->axis == 0 ? 1 : 0;
}

static inline int view_settings_up_axis(const ViewSettings *view) {
    return view->axis == 2 ? 1 : 2;
}

/* The catalogue's field that a layer needs, or VIEW_NONE. Contours of the field that is shown need
   no layer of their own. */
int view_settings_layer_field(const ViewSettings *view, const Catalogue *catalogue,
                              ViewLayer layer);

/* The classes of a catalogue's field, or NULL. */
const ViewClasses *view_settings_classes(const ViewSettings *view, int field);

/* The class that has this value, or NULL. */
const ViewClass *view_settings_find_class(const ViewClasses *classes, double value);

/* Turns the view to the plane of a field that lacks an axis. Call it after a change of the field,
   the mode or the slice. */
void view_settings_fit(ViewSettings *view, const Catalogue *catalogue);

/* The only axis of the grid or of the field, which is then drawn as a line; else VIEW_NONE. */
int view_settings_profile_axis(const ViewSettings *view, const Catalogue *catalogue);

/* Whether the plot is a line through a larger grid, and so has no place for agents or solids. */
static inline bool view_settings_is_transect(const ViewSettings *view, const Catalogue *catalogue) {
    return catalogue->axes > 1 && view_settings_profile_axis(view, catalogue) != VIEW_NONE;
}

/* Whether the plot is a plane: a 2D grid, a slice or a sum. */
static inline bool view_settings_is_plane(const ViewSettings *view, const Catalogue *catalogue) {
    return view->mode != VIEW_VOLUME && view_settings_profile_axis(view, catalogue) == VIEW_NONE;
}

static inline bool view_settings_shows_receptors(const ViewSettings *view,
                                                 const Catalogue *catalogue) {
    return view->receptors && catalogue->receptor_count &&
           !view_settings_is_transect(view, catalogue);
}

/* Whether a position is in the visible box. */
static inline bool view_settings_contains(const ViewSettings *view, const double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!(position[axis] >= view->low[axis] && position[axis] <= view->high[axis]))
            return false;
    return true;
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
