/* volume.c: parallel rays sample the voxels trilinearly, and composite them front to back with
   early ray termination (Levoy, 1990). The transfer function takes colour from the
   colormap, and makes high values opaque. */
#include "viz/draw/volume.h"

#include "sim/scene/camera.h"
#include "viz/draw/volume_box.h"

#include <math.h>
#include <stdlib.h>

enum { TABLE_SIZE = 256, RAYS = 640, DRAFT_RAYS = 200 }; /* rays along the plot's longer side */

/* The optical depth of the highest value, across the volume's longest side. */
static const double OPTICAL_DEPTH = 40;

/* The downsampled volume. Positions are in voxels, whose centres are at integers. */
typedef struct {
    const Scene *scene;
    float *fractions; /* each voxel's fraction of the colour bar */
    int shape[3];
    double scale[3];          /* voxels for each cell */
    double low[3], high[3];   /* the visible box */
    double step[3], light[3]; /* one step along a ray, and the direction to the light */
    Colour colours[TABLE_SIZE];
    float opacities[TABLE_SIZE]; /* the opacity of one step */
} VoxelGrid;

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
static float lighting(const VoxelGrid *volume, const float *voxels, const double at[3], float here,
                      float full) {
    double lit[3] = {at[0] + volume->light[0], at[1] + volume->light[1], at[2] + volume->light[2]};
    float slope = (here - sample(volume, voxels, lit)) / full;
    return 0.88F + 0.3F * slope / (fabsf(slope) + 0.2F);
}

/* Ray-box intersection by the slab method. Moves `at` to the first sample inside the box, and
   returns the number of steps. */
static int intersect_box(const VoxelGrid *volume, double at[3]) {
    double near = -INFINITY, far = INFINITY;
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

static Colour cast_ray(const VoxelGrid *volume, double at[3]) {
    const float *solids = volume->scene->solids;
    float sum[3] = {0}, transmittance = 1;
    for (int steps = intersect_box(volume, at); steps > 0 && transmittance > 0.02F; steps--) {
        float solid = solids ? sample(volume, solids, at) : 0,
              fraction = sample(volume, volume->fractions, at);
        int entry = (int)(fraction * (TABLE_SIZE - 1) + 0.5F);
        float opacity = solid > 0.5F ? 1 : volume->opacities[entry];
        if (opacity > 1e-4F) {
            Colour colour = solid > 0.5F ? SOLID_COLOUR : volume->colours[entry];
            float weight = transmittance * opacity *
                           (solid > 0.5F ? lighting(volume, solids, at, solid, 2)
                                         : lighting(volume, volume->fractions, at, fraction, 1));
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

static void fill_voxel_grid(VoxelGrid *volume, const Painter *painter) {
    const Scene *scene = painter->scene;
    const Downsample *downsample = &scene->downsample;
    bool diverging = painter->field_scale.colormap == COLORMAP_BALANCE;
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
    normalise(volume->step, stride);
    normalise(volume->light, 1);
    for (int i = 0; i < TABLE_SIZE; i++) {
        double fraction = i / (TABLE_SIZE - 1.0),
               weight = diverging ? fabs(2 * fraction - 1) : fraction;
        volume->colours[i] = colormap_at(painter->field_scale.colormap, fraction);
        volume->opacities[i] = (float)-expm1(-OPTICAL_DEPTH * pow(weight, 3) * stride / longest);
    }
    Normaliser normaliser = scale_normaliser(&painter->field_scale);
    for (i64 voxel = 0; voxel < downsample_count(downsample); voxel++) {
        double value = scene_value(scene, voxel);
        double fraction = isnan(value) ? 0.5 * diverging : scale_normalise(&normaliser, value);
        volume->fractions[voxel] = (float)(fraction > 0 ? (fraction < 1 ? fraction : 1) : 0);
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
            *rays++ = cast_ray(volume, at);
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
            Colour *out = &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
            *out = (Colour){over(ray.r, ray.a, out->r), over(ray.g, ray.a, out->g),
                            over(ray.b, ray.a, out->b), 255};
        }
    }
}

void volume_draw(Painter *painter) {
    const Scene *scene = painter->scene;
    Rect plot = painter->layout->plot;
    volume_box_draw_edges(painter, false);
    double density =
        fmin(1, (scene->view.draft ? DRAFT_RAYS : RAYS) / fmax(plot.width, plot.height));
    int width = (int)ceil(plot.width * density), height = (int)ceil(plot.height * density);
    VoxelGrid volume = {
        scene, .fractions = calloc((size_t)downsample_count(&scene->downsample), sizeof(float))};
    Colour *rays = calloc((size_t)width * (size_t)height, sizeof *rays);
    if (rays && volume.fractions && (scene->values || scene->solids)) {
        fill_voxel_grid(&volume, painter);
        cast_rays(&volume, rays, width, height);
        composite(painter->canvas, plot, rays, width, height);
    }
    free(rays);
    free(volume.fractions);
    volume_box_draw_edges(painter, true);
}
