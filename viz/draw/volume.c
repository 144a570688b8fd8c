/* volume.c: parallel rays sample the voxels trilinearly, and composite them front to back with
   early ray termination (Levoy, 1990). The transfer function takes colour from the
   colormap, and makes values opaque as they depart from the transparent one. */
#include "viz/draw/volume.h"

#include "sim/scene/camera.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_SIZE = 256, RAYS = 640, DRAFT_RAYS = 200 }; /* rays along the plot's longer side */

/* The optical depth of the highest value, across the volume's longest side. */
static const double OPTICAL_DEPTH = 40;

/* The downsampled volume. Positions are in voxels, whose centres are at integers. */
struct VoxelGrid {
    const Scene *scene;
    float *fractions; /* each voxel's fraction of the colour bar */
    int shape[3];
    double scale[3];          /* voxels for each cell */
    double low[3], high[3];   /* the visible box */
    double step[3], light[3]; /* one step along a ray, and the direction to the light */
    Colour colours[TABLE_SIZE];
    float opacities[TABLE_SIZE]; /* the opacity of one step */
    double stride;               /* the length of a step */
    double sizes[3];             /* of a voxel, as drawn */
    double sun[3];               /* the direction to the light, as drawn */
    float surface;               /* the solid fraction at which a voxel counts as solid */
};

static float sample(const VoxelGrid *volume, const float *voxels, const double at[3]) {
    int index = 0, stride = 1, next[3];
    float t[3];
    for (int axis = 0; axis < 3; stride *= volume->shape[axis++]) {
        int last = volume->shape[axis] - 1;
        double clamped = at[axis] > 0 ? (at[axis] < last ? at[axis] : last) : 0;
        int below = (int)clamped;
        t[axis] = (float)(clamped - below);
        next[axis] = below < last ? stride : 0;
        index += below * stride;
    }
    float planes[2];
    for (int k = 0; k < 2; k++, index += next[2]) {
        const float *near = voxels + index, *far = near + next[1];
        float a = near[0] + t[0] * (near[next[0]] - near[0]);
        planes[k] = a + t[1] * (far[0] + t[0] * (far[next[0]] - far[0]) - a);
    }
    return planes[0] + t[2] * (planes[1] - planes[0]);
}

/* Diffuse shading from the directional derivative: a surface is bright where the values fall
   towards the light. */
static float lighting(const VoxelGrid *volume, const double at[3], float here) {
    double lit[3] = {at[0] + volume->light[0], at[1] + volume->light[1], at[2] + volume->light[2]};
    float slope = here - sample(volume, volume->fractions, lit);
    return 0.88F + 0.3F * slope / (fabsf(slope) + 0.2F);
}

/* Lambert's law, with some ambient light. A face of the box that cuts a solid has the slope 0. */
static float light_solid(const VoxelGrid *volume, const double inside[3]) {
    double normal[3], length = 0, lit = 0;
    for (int axis = 0; axis < 3; axis++) {
        double below[3] = {inside[0], inside[1], inside[2]},
               above[3] = {inside[0], inside[1], inside[2]};
        below[axis] -= 1, above[axis] += 1;
        normal[axis] = (sample(volume, volume->scene->solids, below) -
                        sample(volume, volume->scene->solids, above)) /
                       volume->sizes[axis];
        length += normal[axis] * normal[axis];
        lit += normal[axis] * volume->sun[axis];
    }
    return length > 0 ? (float)(0.95 + 0.6 * lit / sqrt(length)) : 0.7F;
}

/* Finds the surface within the last step, by bisection, and shades it. */
static float shade_solid(const VoxelGrid *volume, const double at[3]) {
    double inside[3] = {at[0], at[1], at[2]}, back = 1;
    for (int i = 0; i < 4; i++) {
        double trial[3];
        back /= 2;
        for (int axis = 0; axis < 3; axis++) trial[axis] = inside[axis] - back * volume->step[axis];
        if (sample(volume, volume->scene->solids, trial) > volume->surface)
            memcpy(inside, trial, sizeof trial);
    }
    return light_solid(volume, inside);
}

/* Ray-box intersection by the slab method. Moves `at` to the first sample inside the box, and
   returns the number of steps. The ray ends `far` steps beyond `at`, at the latest. */
static int intersect_box(const VoxelGrid *volume, double at[3], double far) {
    double near = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double low = volume->low[axis] - at[axis], high = volume->high[axis] - at[axis];
        double step = volume->step[axis];
        if (fabs(step) < 1e-9 && (low > 0 || high < 0)) return 0;
        if (fabs(step) < 1e-9) continue;
        near = fmax(near, (step > 0 ? low : high) / step);
        far = fmin(far, (step > 0 ? high : low) / step);
    }
    for (int axis = 0; axis < 3; axis++) at[axis] += (near + 0.5) * volume->step[axis];
    return far > near ? (int)fmin(far - near + 0.5, 1e4) : 0;
}

static Colour cast_ray(const VoxelGrid *volume, double at[3], double far) {
    const float *solids = volume->scene->solids;
    float sum[3] = {0}, transmittance = 1;
    for (int steps = intersect_box(volume, at, far); steps > 0 && transmittance > 0.02F; steps--) {
        bool solid = solids && sample(volume, solids, at) > volume->surface;
        float fraction = sample(volume, volume->fractions, at);
        int entry = (int)(fraction * (TABLE_SIZE - 1) + 0.5F);
        float opacity = solid ? 1 : volume->opacities[entry];
        if (opacity > 1e-4F) {
            Colour colour = solid ? SOLID_COLOUR : volume->colours[entry];
            float weight = transmittance * opacity *
                           (solid ? shade_solid(volume, at) : lighting(volume, at, fraction));
            sum[0] += weight * (float)colour.r;
            sum[1] += weight * (float)colour.g;
            sum[2] += weight * (float)colour.b;
            transmittance *= 1 - opacity;
        }
        for (int axis = 0; axis < 3; axis++) at[axis] += volume->step[axis];
    }
    /* Alpha is premultiplied, so that the colour can be interpolated. */
    return (Colour){(uint8_t)fminf(sum[0], 255), (uint8_t)fminf(sum[1], 255),
                    (uint8_t)fminf(sum[2], 255), (uint8_t)(255.5F - 255 * transmittance)};
}

static void normalise(double vector[3], double length) {
    double old = hypot(hypot(vector[0], vector[1]), vector[2]);
    for (int axis = 0; axis < 3; axis++) vector[axis] *= length / old;
}

static double clamp_fraction(double fraction) {
    return fraction > 0 ? (fraction < 1 ? fraction : 1) : 0;
}

double volume_find_transparent(const Scene *scene, const ValueScale *scale) {
    const Downsample *downsample = &scene->downsample;
    if (!isnan(scene->view.transparent)) return scene->view.transparent;
    if (scale->colormap == COLORMAP_BALANCE) return 0.5;
    Normaliser normaliser = scale_normaliser(scale);
    int counts[TABLE_SIZE] = {0}, total = 0;
    for (i64 voxel = 0; voxel < downsample_count(downsample); voxel++) {
        bool on_face = false;
        for (int axis = 0; axis < 3; axis++) {
            int index = downsample_index(downsample, voxel, axis);
            on_face |= downsample->pixels[axis] > 2 &&
                       (index == 0 || index == downsample->pixels[axis] - 1);
        }
        double value = on_face ? scene_value(scene, voxel) : NAN;
        if (isnan(value)) continue;
        counts[lround(clamp_fraction(scale_normalise(&normaliser, value)) * (TABLE_SIZE - 1))]++;
        total++;
    }
    double quartiles[3] = {0};
    for (int k = 0, entry = 0, below = counts[0]; k < 3; k++) {
        while (4 * below < (k + 1) * total) below += counts[++entry];
        quartiles[k] = entry / (TABLE_SIZE - 1.0);
    }
    if (quartiles[1] > 0.75) return 1;
    return quartiles[0] > 0.25 && quartiles[2] - quartiles[0] < 0.1 ? quartiles[1] : 0;
}

/* The sun is above the camera and to its left, so that a block's three visible faces differ. */
static void light_solids(VoxelGrid *volume) {
    const Scene *scene = volume->scene;
    double turn = (scene->view.turn - 50) * M_PI / 180, lengths[3];
    camera_cell_lengths(scene->catalogue, &scene->view, lengths);
    volume->sun[0] = 0.6 * sin(turn), volume->sun[1] = -0.6 * cos(turn), volume->sun[2] = 0.8;
    volume->surface = 0.5F;
    for (int axis = 0; axis < 3; axis++) {
        volume->sizes[axis] = lengths[axis] / volume->scale[axis];
        /* A wall of one cell must outlast the averaging. */
        volume->surface = fminf(volume->surface, (float)(0.5 * volume->scale[axis]));
    }
}

static void fill_voxel_grid(VoxelGrid *volume, const Painter *painter) {
    const Scene *scene = painter->scene;
    const Downsample *downsample = &scene->downsample;
    double clear = volume_find_transparent(scene, &painter->field_scale);
    ViewSettings light_view = scene->view;
    light_view.turn += 130;
    light_view.tilt = -50;
    camera_forward(scene->catalogue, &scene->view, volume->step);
    camera_forward(scene->catalogue, &light_view, volume->light);
    double longest = 1, stride = scene->view.draft ? 1 : 0.5;
    for (int axis = 0; axis < 3; axis++) {
        double scale = volume->scale[axis] =
            downsample->pixels[axis] / (downsample->high[axis] - downsample->low[axis]);
        volume->shape[axis] = downsample->pixels[axis];
        volume->low[axis] = (scene->view.low[axis] - downsample->low[axis]) * scale - 0.5;
        volume->high[axis] = (scene->view.high[axis] - downsample->low[axis]) * scale - 0.5;
        volume->step[axis] *= scale;
        volume->light[axis] *= scale;
        longest = fmax(longest, downsample->pixels[axis]);
    }
    stride *= fmin(1, longest / 32);
    normalise(volume->step, volume->stride = stride);
    light_solids(volume);
    normalise(volume->light, 1);
    for (int i = 0; i < TABLE_SIZE; i++) {
        double fraction = i / (TABLE_SIZE - 1.0),
               weight = fabs(fraction - clear) / fmax(clear, 1 - clear);
        volume->colours[i] = colormap_at(painter->field_scale.colormap, fraction);
        volume->opacities[i] = (float)-expm1(-OPTICAL_DEPTH * pow(weight, 3) * stride / longest);
    }
    const ViewClasses *classes = view_settings_classes(&scene->view, scene->view.field);
    for (int i = 0; classes && i < TABLE_SIZE; i++) {
        const ValueScale *scale = &painter->field_scale;
        const ViewClass *found = view_settings_find_class(
            classes, scale->low + (scale->high - scale->low) * i / (TABLE_SIZE - 1));
        if (found) volume->colours[i] = found->colour;
        else volume->opacities[i] = 0;
    }
    Normaliser normaliser = scale_normaliser(&painter->field_scale);
    for (i64 voxel = 0; voxel < downsample_count(downsample); voxel++) {
        double value = scene_value(scene, voxel);
        double fraction = isnan(value) ? clear : scale_normalise(&normaliser, value);
        volume->fractions[voxel] = (float)clamp_fraction(fraction);
    }
}

static void cast_rays(const VoxelGrid *volume, Colour *rays, int width, int height) {
    const Scene *scene = volume->scene;
    const ViewProjection *projection = &scene->projection;
    double corners[3][3]; /* top left, top right and bottom left */
    for (int k = 0; k < 3; k++)
        camera_locate(scene->catalogue, &scene->view, projection, k == 1 ? projection->width : 0,
                      k == 2 ? 0 : projection->height, corners[k]);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            double at[3];
            for (int a = 0; a < 3; a++) {
                double cell = corners[0][a] +
                              (corners[1][a] - corners[0][a]) * (column + 0.5) / width +
                              (corners[2][a] - corners[0][a]) * (row + 0.5) / height;
                at[a] = (cell - scene->downsample.low[a]) * volume->scale[a] - 0.5;
            }
            *rays++ = cast_ray(volume, at, INFINITY);
        }
}

static uint8_t over(int above, int alpha, int below) {
    int sum = above + (255 - alpha) * below / 255;
    return (uint8_t)(sum < 255 ? sum : 255);
}

/* Scales the rays' image to the plot bilinearly, and composites it over the canvas. */
static void composite(Canvas *canvas, Rect plot, const Colour *rays, int width, int height) {
    Rect clip = canvas->clip;
    for (int y = clip.y; y < clip.y + clip.height; y++) {
        double v = fmax(0, (y + 0.5 - plot.y) * height / plot.height - 0.5);
        const Colour *top = rays + (size_t)v * (size_t)width,
                     *low = v < height - 1 ? top + width : top;
        for (int x = clip.x; x < clip.x + clip.width; x++) {
            double u = fmax(0, (x + 0.5 - plot.x) * width / plot.width - 0.5);
            int left = (int)u, right = left + (left < width - 1);
            if (!(top[left].a | top[right].a | low[left].a | low[right].a)) continue;
            Colour ray = colour_mix(colour_mix(top[left], top[right], u - left),
                                    colour_mix(low[left], low[right], u - left), v - floor(v));
            Colour *out = canvas_pixel(canvas, x, y);
            *out = (Colour){over(ray.r, ray.a, out->r), over(ray.g, ray.a, out->g),
                            over(ray.b, ray.a, out->b), 255};
        }
    }
}

void volume_draw(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    if (!scene->values && !scene->solids) return;
    double density =
        fmin(1, (scene->view.draft ? DRAFT_RAYS : RAYS) / fmax(plot.width, plot.height));
    int width = (int)ceil(plot.width * density), height = (int)ceil(plot.height * density);
    size_t voxels = (size_t)downsample_count(&scene->downsample);
    VoxelGrid *volume = calloc(1, sizeof *volume + voxels * sizeof(float));
    Colour *rays = calloc((size_t)width * (size_t)height, sizeof *rays);
    if (rays && volume) {
        *volume = (VoxelGrid){scene, .fractions = (float *)(volume + 1)};
        fill_voxel_grid(painter->volume = volume, painter);
        cast_rays(volume, rays, width, height);
        composite(painter->canvas, plot, rays, width, height);
        canvas_embed(painter->canvas, plot);
    } else free(volume);
    free(rays);
}

void volume_free(Painter *painter) {
    free(painter->volume);
    painter->volume = NULL;
}

/* The ray ends a voxel short, so that the ground does not hide what stands on it. */
bool volume_veil(const Painter *painter, const double position[3], Colour *colour) {
    const VoxelGrid *volume = painter->volume;
    if (!volume) return true;
    double at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] =
            (position[axis] - volume->scene->downsample.low[axis]) * volume->scale[axis] - 0.5;
    Colour veil = cast_ray(volume, at, -1 / volume->stride);
    *colour = (Colour){over(veil.r, veil.a, colour->r), over(veil.g, veil.a, colour->g),
                       over(veil.b, veil.a, colour->b), colour->a};
    return veil.a < 245;
}
