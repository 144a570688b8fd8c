/* painter.h: the drawing context that a figure's parts share, with labels, axes and arrows. */
#pragma once

#include "viz/draw/figure_layout.h"
#include "viz/draw/scale.h"
#include "viz/draw/ticks.h"
#include "viz/raster/theme.h"

enum { PAINTER_MAX_LABELS = 256 };

typedef struct VoxelGrid VoxelGrid;

typedef struct {
    Canvas *canvas;
    const FigureLayout *layout;
    const Scene *scene;
    Theme theme;
    int font_size, line_height; /* in pixels */
    ValueScale field_scale, state_scale, base_scale;
    VoxelGrid *volume;               /* NULL unless a volume has been drawn; see volume.h */
    double top_speed;                /* the greatest wind speed among the arrows, for the legend */
    Rect bounds;                     /* labels must stay inside this */
    Rect labels[PAINTER_MAX_LABELS]; /* the boxes of the labels drawn so far */
    int label_count;
} Painter;

/* Draws text aligned at x and centred vertically at y. Draws nothing, and returns false, if the
   text would overlap an earlier label or leave the bounds. */
bool painter_label(Painter *painter, double x, double y, TextAlign align, const char *text);

/* As painter_label, but for a plot: the text is centred on a patch of the background colour. */
bool painter_tag(Painter *painter, CanvasPoint centre, const char *text);
int painter_tag_width(const Painter *painter, const char *text);

/* Keeps labels off a box. */
void painter_keep_clear(Painter *painter, Rect box);

/* Where a position in the grid is on the canvas. */
CanvasPoint painter_project(const Painter *painter, const double position[3]);

/* Black or white, whichever stands out from the canvas along a line. */
Colour painter_contrast(const Painter *painter, const CanvasPoint *points, size_t count);

typedef enum { SIDE_BOTTOM, SIDE_LEFT, SIDE_RIGHT } AxisSide;

typedef struct {
    AxisSide side;
    ValueScale scale;
    const char *name, *units; /* if `name` is NULL, the axis has no caption */
    bool integers;            /* the values are all integers */
    bool dates;               /* they are model times, to be shown as dates */
} PlotAxis;

/* Draws tick marks, their labels and the caption, outside one side of a frame. */
Ticks painter_axis(Painter *painter, Rect frame, PlotAxis plot_axis);
PlotAxis painter_grid_axis(const Painter *painter, AxisSide side, int axis);
void painter_frame(Painter *painter, Rect frame); /* a border just outside the frame */

/* The arrow is centred at x, y. */
void painter_arrow(Painter *painter, double x, double y, double dx, double dy, Colour colour);

/* The field's name and units for a caption; for a sum, those of the integral. */
typedef struct {
    char name[TICKS_MAX_CAPTION], units[TICKS_MAX_CAPTION];
} FieldLabel;

FieldLabel painter_field_label(const Painter *painter, ViewLayer layer);

/* Whether anything lies under the field. */
static inline bool painter_has_base(const Painter *painter) {
    const Scene *scene = painter->scene;
    return scene->base || (scene->image && scene->image->pixels && scene->view.axis == 2 &&
                           view_settings_is_plane(&scene->view, scene->catalogue));
}

static inline double painter_track_width(const Painter *painter) {
    return fmax(1, painter->font_size / 14.0);
}

#define SOLID_COLOUR ((Colour){140, 134, 126, 255})
#define ARROW_LENGTH 2.0 /* the length of the longest arrow, in font sizes */
