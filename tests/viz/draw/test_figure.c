/* test_figure.c: where things are drawn, in which colours, and that nothing overlaps. */
#include "tests/sim/scene/scenes.h"
#include "viz/draw/figure.h"

#include <stdlib.h>

static Canvas canvas;
static Scene scene;
static FigureLayout layout;
static LIST(Rect) texts;
static char all_text[1 << 14];

static const Colour MARGIN = {1, 2, 3, 255};

static void record_text(void *data, Rect box, const char *text) {
    assert_true(LIST_PUSH(texts, box));
    snprintf(all_text + strlen(all_text), sizeof all_text - strlen(all_text), "%s|", text);
}

/* Surrounds the figure with a margin of two pixels, which drawing must not change. */
static void prepare(const Catalogue *catalogue, const ViewSettings *view, int width, int height) {
    Diag diag;
    assert_ok(canvas_resize(&canvas, width + 4, height + 4, &diag), diag);
    canvas_outline(&canvas, (Rect){1, 1, width + 2, height + 2}, MARGIN);
    layout = figure_layout_compute(catalogue, view, (Rect){2, 2, width, height});
    assert_ok(scene_prepare(&scene, catalogue, view, layout.plot.width, layout.plot.height, &diag),
              diag);
    texts.count = 0;
    all_text[0] = '\0';
}

static uint32_t pixel(int x, int y) {
    Colour colour = canvas.pixels[y * canvas.width + x];
    return (uint32_t)colour.r << 16 | (uint32_t)colour.g << 8 | colour.b;
}

/* The pixel at fractions of the plot, from its lower left corner. */
static uint32_t plotted(double right, double up) {
    Rect plot = layout.plot;
    return pixel(plot.x + (int)(right * plot.width), plot.y + (int)((1 - up) * plot.height));
}

/* Matplotlib's viridis at 0, 0.5 and 1. */
enum { LOWEST = 0x440154, MIDDLE = 0x21918c, HIGHEST = 0xfde725, SOLID = 0x8c867e };

static void cells_solids_and_agents_are_drawn_at_their_positions(void **state) {
    Catalogue catalogue = sample_catalogue(3, 2, 1);
    catalogue.has_solid = true;
    ViewSettings view = parse_view(&catalogue, "scale = log\nrange = 1, 100\ncolor.bee = 123456");
    prepare(&catalogue, &view, 640, 480);
    memcpy(scene.values, (float[]){0, 10, 100, 1e9F, 0, -1}, 6 * sizeof(float));
    scene.solids[4] = 1;
    scene_add_agent(&scene, 1, (double[]){2.7, 1.8, 0}, 0);
    scene_add_agent(&scene, 0, (double[]){2.7, 1.8, 0}, 0);
    figure_draw(&layout, &scene, &canvas);
    assert_near(layout.plot.width, 3.0 * layout.plot.height, 2);
    const uint32_t colours[2][3] = {{LOWEST, MIDDLE, HIGHEST}, {HIGHEST, SOLID, LOWEST}};
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 3; x++) {
            assert_int_equal(plotted((x + 0.02) / 3, (y + 0.02) / 2), colours[y][x]);
            assert_int_equal(plotted((x + 0.98) / 3, (y + 0.98) / 2), colours[y][x]);
        }
    assert_int_equal(plotted(0.9, 0.9), 0x123456);
    assert_contains(all_text, "|0|1|2|3|4|5|6|x|");
    assert_contains(all_text, "|10²|10¹|10⁰|fog|ant|bee|solid|");
}

static void a_volume_shows_what_is_in_front(void **state) {
    Catalogue catalogue = sample_catalogue(4, 8, 16);
    const char *angles[] = {"0, 0", "180, 0", "90, 0", "0, 90"};
    /* Where a block at the low x, low y and high z is seen. From behind, a solid hides it. */
    const double places[][2] = {{0.2, 0.8}, {0.8, 0.8}, {0.2, 0.8}, {0.2, 0.2}};
    catalogue.has_solid = true;
    for (int i = 0; i < 4; i++) {
        char keys[64];
        snprintf(keys, sizeof keys, "mode = volume\nagents = none\nangles = %s", angles[i]);
        ViewSettings view = parse_view(&catalogue, keys);
        prepare(&catalogue, &view, 60, 60);
        for (int cell = 0; cell < 4 * 8 * 16; cell++) {
            bool in_line = cell % 4 < 2 && cell / 32 >= 8;
            scene.values[cell] = (float)(in_line && cell / 4 % 8 < 4);
            scene.solids[cell] = (float)(in_line && cell / 4 % 8 == 6);
        }
        figure_draw(&layout, &scene, &canvas);
        uint32_t seen = plotted(places[i][0], places[i][1]);
        int yellowness = (int)(seen >> 8 & 255) - (int)(seen & 255);
        assert_int_not_equal(seen, 0xffffff);
        assert_int_equal(yellowness > 60, i != 1);
        assert_int_equal(plotted(1 - places[i][0], 1 - places[i][1]), 0xffffff);
    }
}

static void a_profile_rises_with_its_values(void **state) {
    Catalogue catalogue = sample_catalogue(4, 1, 1);
    ViewSettings view = parse_view(&catalogue, "range = 0, 4\ntelemetry = none");
    prepare(&catalogue, &view, 1280, 800);
    memcpy(scene.values, (float[]){1, 1, 3, 3}, 4 * sizeof(float));
    figure_draw(&layout, &scene, &canvas);
    assert_int_not_equal(plotted(0.25, 0.25), 0xffffff);
    assert_int_not_equal(plotted(0.75, 0.75), 0xffffff);
    assert_int_equal(plotted(0.25, 0.75), 0xffffff);
}

static ViewSettings random_view(Catalogue *catalogue, uint64_t *seed) {
    static const char *const CHOICES[][3] = {
        {"field = none", "field = smoke", "scale = log"},
        {"agents = none", "agents = bee, ant.age", "agents = ant"},
        {"telemetry = none", "telemetry = a", "telemetry = a, a_value_with_a_long_name, c, d"},
        {"basemap = none", "basemap = smoke",
         "basemap = fog\nbasemap.classes = sea, land of some name"},
        {"aspect = auto", "aspect = equal", "aspect = fill"},
        {"units.length = µm", "units.time = days", "title = A title that goes on, and on, and on"}};
    int axes = 1 + test_below(seed, 3);
    *catalogue =
        sample_catalogue(1 + test_below(seed, 200), axes > 1 ? 2 + test_below(seed, 40) : 1,
                         axes > 2 ? 2 + test_below(seed, 6) : 1);
    double unit = pow(10, test_between(seed, -9, 9));
    for (int axis = 0; axis < axes; axis++) {
        catalogue->spacing[axis] *= unit;
        catalogue->origin[axis] = -unit * pow(10, test_between(seed, 0, 6));
    }
    catalogue->has_solid = test_below(seed, 2);
    catalogue->has_wind = test_below(seed, 2);
    catalogue->has_start = test_below(seed, 2);
    char keys[512] = "";
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        sprintf(keys + strlen(keys), "%s\n", CHOICES[i][test_below(seed, 3)]);
    ViewSettings view = parse_view(catalogue, keys);
    if (axes == 3) {
        view.mode = (ViewMode)test_below(seed, 3);
        view.axis = test_below(seed, 3);
        view.layer = 0;
        view.turn = 15 * test_below(seed, 24);
        view.tilt = 15 * test_below(seed, 13) - 90;
    }
    view.draft = true;
    view_settings_zoom(&view, catalogue, (double[]){0.3, 0.3, 0.3}, test_between(seed, 0.5, 3));
    return view;
}

static void fill_at_random(uint64_t *seed) {
    static const double SPECIAL[] = {0, NAN, INFINITY, -3e38};
    double scale = pow(10, test_between(seed, -20, 20)), times[9], values[9];
    for (i64 i = 0; scene.values && i < downsample_count(&scene.downsample); i++)
        scene.values[i] =
            (float)(i == 5 ? SPECIAL[test_below(seed, 4)] : test_between(seed, -scale, scale));
    for (i64 i = 0; scene.wind && i < 3 * downsample_count(&scene.lattice); i++)
        scene.wind[i] = (float)(i == 3 ? SPECIAL[test_below(seed, 4)] : scale);
    for (int z_order = 0; z_order < scene.view.kind_count; z_order++) {
        scene_add_agent(&scene, z_order, scene.projection.high, -scale);
        scene_add_agent(&scene, z_order, scene.projection.low, SPECIAL[test_below(seed, 4)]);
        scene.populations[z_order] = 10000000;
    }
    for (int i = 0; i < 9; i++) {
        times[i] = scene.time = 1234.5 * i;
        values[i] = i == 4 ? SPECIAL[test_below(seed, 4)] : test_between(seed, -scale, scale);
    }
    for (int i = 0; i < scene.view.metric_count; i++)
        scene_fill_trace(&scene.traces[i], times, values, 1, (size_t)test_below(seed, 10));
}

static int area_of(Rect rect) { return rect.width * rect.height; }

static void assert_disjoint(const Rect *rects, size_t count, int trial) {
    for (size_t i = 0; i < count; i++) {
        if (area_of(rect_intersect(rects[i], layout.area)) != area_of(rects[i]))
            fail_msg("trial %d: box %zu leaves the figure: %s", trial, i, all_text);
        for (size_t k = 0; k < i; k++)
            if (area_of(rect_intersect(rects[i], rects[k])))
                fail_msg("trial %d: boxes %zu and %zu overlap: %s", trial, k, i, all_text);
    }
}

static void assert_located_and_projected_agree(uint64_t *seed) {
    Rect plot = layout.plot;
    double x = plot.x + test_between(seed, 0, plot.width), position[3], back[2];
    double y = plot.y + test_between(seed, 0, plot.height);
    assert_true(figure_layout_locate(&layout, &scene, x, y, position));
    figure_layout_project(&layout, &scene, position, &back[0], &back[1]);
    assert_near(hypot(back[0] - x, back[1] - y), 0, 1e-6);
    assert_false(figure_layout_locate(&layout, &scene, plot.x - 0.5, y, position));
}

static void nothing_overlaps_at_any_size(void **state) {
    uint64_t seed = 7;
    for (int trial = 0; trial < 2000; trial++) {
        Catalogue catalogue;
        ViewSettings view = random_view(&catalogue, &seed);
        int max_side = trial % 4 ? 1000 : 200, width = 1 + test_below(&seed, max_side * 3 / 2);
        int height = 1 + test_below(&seed, max_side);
        layout = figure_layout_compute(&catalogue, &view, (Rect){2, 2, width, height});
        const Rect *traces = layout.traces;
        Rect parts[] = {layout.heading, layout.plot, layout.legend, layout.bars[0], layout.bars[1],
                        layout.bars[2], traces[0],   traces[1],     traces[2],      traces[3]};
        assert_disjoint(parts, COUNT_OF(parts), trial);
        assert_true(area_of(layout.plot) > 0);
        if (width >= 640 && height >= 480) assert_true(layout.heading.width > 0);
        if (trial >= 80) continue; /* drawing takes longer */

        prepare(&catalogue, &view, width, height);
        fill_at_random(&seed);
        figure_draw(&layout, &scene, &canvas);
        if (view.mode != VIEW_VOLUME) assert_true(LIST_PUSH(texts, layout.plot));
        assert_disjoint(texts.at, texts.count, trial);
        for (int x = 1; x < width + 3; x++)
            assert_true(pixel(x, 1) == 0x010203 && pixel(x, height + 2) == 0x010203);
        for (int y = 1; y < height + 3; y++)
            assert_true(pixel(1, y) == 0x010203 && pixel(width + 2, y) == 0x010203);
        assert_located_and_projected_agree(&seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_solids_and_agents_are_drawn_at_their_positions),
        cmocka_unit_test(a_volume_shows_what_is_in_front),
        cmocka_unit_test(a_profile_rises_with_its_values),
        cmocka_unit_test(nothing_overlaps_at_any_size)};
    Diag diag;
    if (!typeface_open(&canvas.typeface, &diag)) puts(diag.message);
    canvas.on_text = record_text;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    typeface_close(canvas.typeface);
    canvas_free(&canvas);
    scene_free(&scene);
    free(texts.at);
    return failed;
}
