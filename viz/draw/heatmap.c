/* heatmap.c: nearest-neighbour scaling, so that each downsampled pixel is a sharp rectangle. */
#include "viz/draw/heatmap.h"

#include <math.h>
#include <string.h>

enum { TABLE_SIZE = 256 };

/* The index of the downsampled pixel that is shown at a fraction of the visible box along an
   axis. */
static int index_at(const Scene *scene, int axis, double fraction) {
    const Downsample *downsample = &scene->downsample;
    double position =
        scene->view.low[axis] + fraction * (scene->view.high[axis] - scene->view.low[axis]);
    double cell = fmax(downsample->low[axis], fmin(position, downsample->high[axis] - 1)) -
                  downsample->low[axis];
    return downsample_index_of_cell(downsample, axis, (i64)cell);
}

/* The colours of one layer. */
typedef struct {
    const ViewClasses *classes;
    Normaliser normaliser;
    Colour colours[TABLE_SIZE];
    double clear_below; /* a fraction of the colour bar */
} Palette;

static void fill_palette(Palette *palette, const Scene *scene, int field, const ValueScale *scale) {
    palette->classes = view_settings_classes(&scene->view, field);
    palette->normaliser = scale_normaliser(scale);
    palette->clear_below = -INFINITY;
    for (int i = 0; i < TABLE_SIZE; i++)
        palette->colours[i] = colormap_at(scale->colormap, i / (TABLE_SIZE - 1.0));
}

/* Transparent where there is nothing to show. */
static Colour palette_at(const Palette *palette, double value) {
    if (isnan(value)) return (Colour){0};
    if (palette->classes) {
        const ViewClass *found = view_settings_find_class(palette->classes, value);
        return found ? found->colour : (Colour){0};
    }
    double fraction = scale_normalise(&palette->normaliser, value);
    if (fraction <= palette->clear_below) return (Colour){0};
    return palette->colours[fraction > 0 ? (fraction < 1 ? (int)(fraction * (TABLE_SIZE - 1) + 0.5)
                                                         : TABLE_SIZE - 1)
                                         : 0];
}

/* Over a base map, values below the range are transparent. Diffusion's tails never reach 0, so a
   linear range from 0 loses its lowest hundredth too. The colours of a signed field all stay. */
static double find_clear_below(const ValueScale *scale) {
    if (scale->colormap == COLORMAP_BALANCE || scale->colormap == COLORMAP_PHASE) return -INFINITY;
    bool is_from_zero = scale->low < 1e-6 * scale->high && scale->low > -0.01 * scale->high;
    return !scale->log && is_from_zero ? 0.01 : 0;
}

static Colour composite(Colour under, Colour over) {
    if (over.a == 255 || !under.a) return over;
    return colour_mix(under, colour_with_alpha(over, 255), over.a / 255.0);
}

typedef struct {
    const Scene *scene;
    Palette field, base;
    Colour ground; /* transparent over an image */
    double opacity;
} Heatmap;

static Colour colour_at(const Heatmap *heatmap, i64 pixel) {
    const Scene *scene = heatmap->scene;
    Colour colour = heatmap->ground, top = palette_at(&heatmap->field, scene_value(scene, pixel));
    if (scene->base) colour = composite(colour, palette_at(&heatmap->base, scene->base[pixel]));
    colour = composite(colour, colour_with_alpha(top, (uint8_t)(top.a * heatmap->opacity)));
    double solid = scene_covers_solids(scene) ? 0 : scene_solid(scene, pixel);
    if (scene->view.mode == VIEW_SUM && solid > 0)
        return composite(colour, colour_with_alpha(SOLID_COLOUR, (uint8_t)(255 * solid + 0.5)));
    return solid > 0.5 ? SOLID_COLOUR : colour;
}

/* The image's column or row at a fraction of the visible box; -1 outside the image. */
static int image_index(const Scene *scene, int axis, double fraction) {
    const SceneImage *image = scene->image;
    double position =
        scene->view.low[axis] + fraction * (scene->view.high[axis] - scene->view.low[axis]);
    double index =
        (position - image->low[axis]) / (image->high[axis] - image->low[axis]) * image->size[axis];
    return index >= 0 && index < image->size[axis] ? (int)index : -1;
}

static void lay_over_image(const Painter *painter, int y, const Colour *colours, int width) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    int left = painter->canvas->clip.x,
        row = image_index(scene, 1, 1 - (y + 0.5 - plot.y) / plot.height);
    for (int x = 0; x < width; x++) {
        int column = image_index(scene, 0, (left + x + 0.5 - plot.x) / plot.width);
        Colour under = painter->theme.background;
        if (row >= 0 && column >= 0)
            under = composite(
                under,
                scene->image->pixels[(size_t)row * (size_t)scene->image->size[0] + (size_t)column]);
        *canvas_pixel(painter->canvas, left + x, y) = composite(under, colours[x]);
    }
}

/* Draws each side that parts a solid pixel from an open one. */
static void outline_solids(Painter *painter) {
    const Scene *scene = painter->scene;
    const Downsample *downsample = &scene->downsample;
    const int axes[2] = {view_settings_right_axis(&scene->view),
                         view_settings_up_axis(&scene->view)};
    for (i64 pixel = 0; pixel < downsample_count(downsample); pixel++)
        for (int k = 0; k < 2; k++) {
            int across = downsample_index(downsample, pixel, axes[k]),
                along = downsample_index(downsample, pixel, axes[!k]);
            i64 before = pixel - (k ? downsample->pixels[axes[0]] : 1);
            if (!across || (scene_solid(scene, pixel) > 0.5) == (scene_solid(scene, before) > 0.5))
                continue;
            CanvasPoint ends[2];
            for (int end = 0; end < 2; end++) {
                double position[3] = {0};
                position[axes[k]] = downsample_first_cell(downsample, axes[k], across);
                position[axes[!k]] = downsample_first_cell(downsample, axes[!k], along + end);
                ends[end] = painter_project(painter, position);
            }
            canvas_polyline(painter->canvas, ends, 2, painter->font_size / 8.0, SOLID_COLOUR);
        }
}

void heatmap_draw(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot, clip = painter->canvas->clip;
    int right = view_settings_right_axis(&scene->view), up = view_settings_up_axis(&scene->view),
        last_row = -1;
    int columns[CANVAS_MAX_SIDE],
        width = clip.width < CANVAS_MAX_SIDE ? clip.width : CANVAS_MAX_SIDE;
    Colour colours[CANVAS_MAX_SIDE];
    bool has_base = painter_has_base(painter), has_image = has_base && !scene->base;
    Heatmap heatmap = {scene, .ground = has_image ? (Colour){0} : painter->theme.background,
                       .opacity = has_base ? scene->view.base.opacity : 1};
    fill_palette(&heatmap.field, scene, scene->view.field, &painter->field_scale);
    fill_palette(&heatmap.base, scene, scene->view.base.field, &painter->base_scale);
    if (has_base) heatmap.field.clear_below = find_clear_below(&painter->field_scale);
    for (int x = 0; x < width; x++)
        columns[x] = index_at(scene, right, (clip.x + x + 0.5 - plot.x) / plot.width);
    for (int y = clip.y; width && y < clip.y + clip.height; y++) {
        int row = index_at(scene, up, 1 - (y + 0.5 - plot.y) / plot.height);
        i64 first = (i64)row * scene->downsample.pixels[right];
        for (int x = 0; row != last_row && x < width; x++)
            colours[x] = x && columns[x] == columns[x - 1]
                             ? colours[x - 1]
                             : colour_at(&heatmap, first + columns[x]);
        last_row = row;
        if (has_image) lay_over_image(painter, y, colours, width);
        else
            memcpy(canvas_pixel(painter->canvas, clip.x, y), colours,
                   (size_t)width * sizeof *colours);
    }
    canvas_embed(painter->canvas, plot);
    if (scene->solids && scene_covers_solids(scene)) outline_solids(painter);
}

void heatmap_draw_axes(Painter *painter) {
    const ViewSettings *view = &painter->scene->view;
    Rect plot = painter->layout->plot;
    painter_frame(painter, plot);
    painter_axis(painter, plot,
                 painter_grid_axis(painter, SIDE_BOTTOM, view_settings_right_axis(view)));
    painter_axis(painter, plot, painter_grid_axis(painter, SIDE_LEFT, view_settings_up_axis(view)));
}
