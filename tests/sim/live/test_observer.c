/* test_observer.c: snapshots of a model hold the right values, and do not change its results. */
#include "sim/live/observer.h"
#include "tests/sim/steer/handles.h"

#include <math.h>
#include <sched.h>

/* Sheep 0 to 3 stand on a diagonal, and the last dies in the first step. Heat rises with time. */
static const char PASTURE[] = "[run]\ndt = 0.5\nsteps = 4000\nprecision = %s\n"
                              "[grid]\ncells = 24, 12, 4\nsize = 48, 12, 2\nsolid = x > 44\n"
                              "[parameters]\ngale = 2\n"
                              "[wind]\nu = gale * y\nw = -x\n"
                              "[define]\nwarm = 3 * heat\ncold = -heat\n"
                              "[field.heat]\nadvection = none\nreaction = 1\n"
                              "initial = x + 100 * y + 1000 * z\n"
                              "[agents.sheep]\ncount = 4\nstate.age = 10 - id\ndie = id == 3\n"
                              "position.x = 9 + 8 * id\nposition.y = 0.5 + 2 * id\n"
                              "position.z = 0.75\n"
                              "[telemetry]\nclock = 10 * t\nflock = count(sheep)\n"
                              "[output]\nfields = heat, warm, cold\ntelemetry_every = 1\n"
                              "[view]\nagents = sheep.age\nslice = z, 0.75\n";

typedef struct {
    Waft *waft;
    Observer *observer;
    ViewSettings view;
    Scene scene;
    SnapshotInfo snapshot;
} ObservedModel;

static void set_up(ObservedModel *fixture, Platform platform, const char *text) {
    Diag diag;
    *fixture = (ObservedModel){.waft = handle_start(platform, text, NULL)};
    fixture->view = fixture->waft->model.view_config.view;
    assert_ok(observer_open(&fixture->observer, &fixture->waft->run, &diag), diag);
}

static void set_up_on_reference(ObservedModel *fixture, const char *text) {
    Platform platforms[PLATFORMS_MAX];
    platforms_list(PLATFORMS_REFERENCE, platforms);
    set_up(fixture, platforms[0], text);
}

static uint64_t tear_down(ObservedModel *fixture) {
    waft_finish(fixture->waft);
    uint64_t digest = waft_digest(fixture->waft);
    observer_close(fixture->observer);
    waft_destroy(fixture->waft);
    scene_free(&fixture->scene);
    return digest;
}

static const Scene *take_snapshot(ObservedModel *fixture, ObserverMode mode, int width,
                                  int height) {
    Diag diag;
    WaftStatus status = WAFT_BUSY;
    assert_ok(scene_prepare(&fixture->scene, &fixture->waft->model.view_config.catalogue,
                            &fixture->view, width, height, &diag),
              diag);
    for (double start = wall_seconds(); status == WAFT_BUSY; sched_yield()) {
        if (wall_seconds() - start > 120) fail_msg("no picture came");
        status = observer_fill(fixture->observer, mode, &fixture->scene, &fixture->snapshot, &diag);
    }
    assert_ok(status == WAFT_OK, diag);
    return &fixture->scene;
}

/* The heat is linear, so its mean over a pixel equals its value at the centre. The last of the six
   columns is half solid. */
static void check_heat(const Scene *scene, double z, double gain) {
    assert_int_equal(downsample_count(&scene->downsample), 6 * 4);
    for (int row = 0; row < 4; row++) {
        double offset = 100 * (1.5 + 3 * row) + 1000 * z + scene->time;
        for (int column = 0; column < 5; column++)
            assert_exactly(scene->values[6 * row + column], gain * (4 + 8 * column + offset));
        assert_exactly(scene->values[6 * row + 5], gain * (42 + offset) / 2);
        assert_exactly(scene->solids[6 * row + 4], 0);
        assert_exactly(scene->solids[6 * row + 5], scene->downsample.gain / 2);
    }
}

static void check_sheep(const Scene *scene) {
    int marked = 0;
    for (int i = 0; i < 48 * 24; i++) marked += scene->markers[i] != 0;
    assert_int_equal(marked, 3);
    assert_int_equal(scene->populations[0], 3);
    for (int id = 0; id < 3; id++)
        assert_exactly(marker_state(scene->markers[9 + 8 * id + 48 * (1 + 4 * id)]), 10 - id);
}

static void check_wind(const Scene *scene, double gale) {
    assert_true(downsample_count(&scene->lattice) > 4);
    for (i64 i = 0; i < downsample_count(&scene->lattice); i++) {
        const float *wind = scene->wind + 3 * i;
        assert_true(fabs(wind[0] - gale * downsample_centre(&scene->lattice, i, 1)) < 1e-4);
        assert_exactly(wind[1], 0);
        assert_true(fabs(wind[2] + 2 * downsample_centre(&scene->lattice, i, 0)) < 1e-4);
    }
}

/* Two layers that are computed, which share an array; and a third that is sampled, as classes are.
 */
static void check_layers(ObservedModel *fixture) {
    ViewSettings before = fixture->view, *view = &fixture->view;
    view->field = 1, view->base.field = 2;
    view->contours = (ViewContours){.shown = true, .field = 0};
    view->classes[0] = (ViewClasses){.field = 0, .count = 1};
    const Scene *scene = take_snapshot(fixture, OBSERVER_IDLE, 6, 4);
    check_heat(scene, 0.75, 3);
    assert_exactly(scene->base[0], -scene->values[0] / 3);
    assert_exactly(scene->contoured[0], 5 + 150 + 750 + scene->time);
    *view = before;
}

/* Seen along the diagonal, the sheep cover one another. The last is the nearest, and the youngest.
 */
static void check_depth(ObservedModel *fixture) {
    ViewSettings before = fixture->view;
    fixture->view.mode = VIEW_VOLUME, fixture->view.aspect = ASPECT_EQUAL;
    fixture->view.turn = 90 + atan2(2, 8) * 180 / M_PI, fixture->view.tilt = 0;
    const Scene *scene = take_snapshot(fixture, OBSERVER_IDLE, 1, 1);
    assert_exactly(marker_state(scene->markers[0]), 8);
    fixture->view = before;
}

static void check_pasture(Platform platform, const char *precision) {
    ObservedModel fixture;
    set_up(&fixture, platform, pooled_format(PASTURE, precision));
    assert_waft(fixture.waft, waft_step(fixture.waft, 5));
    const Scene *scene = take_snapshot(&fixture, OBSERVER_IDLE, 6, 4);
    assert_exactly(scene->time, 2.5);
    check_heat(scene, 0.75, 1);
    const double times[] = {0, 1, 2, 2.5};
    assert_int_equal(scene->traces[0].count, 4);
    for (int i = 0; i < 4; i++) {
        assert_exactly(scene->traces[0].value[i], 10 * times[i]);
        assert_exactly(scene->traces[1].value[i], i ? 3 : 4);
    }
    check_sheep(take_snapshot(&fixture, OBSERVER_IDLE, 48, 24));
    check_layers(&fixture);
    check_depth(&fixture);
    check_wind(take_snapshot(&fixture, OBSERVER_IDLE, 144, 72), 2);
    assert_waft(fixture.waft, waft_do(fixture.waft, "set gale 5", NULL));
    check_wind(take_snapshot(&fixture, OBSERVER_IDLE, 144, 72), 5);
    fixture.view.field = 1;
    check_heat(take_snapshot(&fixture, OBSERVER_IDLE, 6, 4), 0.75, 3);
    fixture.view.field = 0;
    fixture.view.mode = VIEW_SUM;
    check_heat(take_snapshot(&fixture, OBSERVER_IDLE, 6, 4), 1, 2);
    tear_down(&fixture);
}

static void a_snapshot_has_the_fields_agents_wind_and_telemetry(void **state) {
    Platform platforms[PLATFORMS_MAX];
    int count = platforms_list(PLATFORMS_EMULATED, platforms);
    for (int i = 0; i < count; i++) check_pasture(platforms[i], "single");
    check_pasture(platforms[0], "double");
}

static void the_wind_of_a_snapshot_reads_the_present_telemetry(void **state) {
    ObservedModel fixture;
    set_up_on_reference(
        &fixture,
        HEAD(9, "8, 8") "[field.c]\nadvection = none\nreaction = 1\n[wind]\nu = mean(c)\n");
    assert_waft(fixture.waft, waft_step(fixture.waft, 3));
    assert_exactly(take_snapshot(&fixture, OBSERVER_IDLE, 72, 72)->wind[0], 3);
    tear_down(&fixture);
}

static void snapshots_gather_tracks_and_true_radii(void **state) {
    ObservedModel fixture;
    set_up_on_reference(
        &fixture,
        HEAD(
            9,
            "8, 8") "[agents.ant]\ncount = 2\nposition.x = 1\nposition.y = 2 + id\nvelocity.x = 1\n"
                    "state.size = 1 + id\n[view]\nradius.ant = 0.25 * size\ntracks = "
                    "ant\ntracks.count = 1\n");
    for (size_t step = 0; step < 3; step++) {
        const Scene *scene = take_snapshot(&fixture, OBSERVER_IDLE, 8, 8);
        assert_true(scene->track_points.count == step + 1 && scene->bodies.count == 2);
        assert_exactly(scene->track_points.at[step].position[0], 1 + (double)step);
        assert_exactly(scene->bodies.at[1].position[1], 3);
        assert_exactly(scene->bodies.at[1].radius, 0.5);
        assert_int_equal(scene->populations[0], 2);
        for (int i = 0; i < 8 * 8; i++) assert_false(scene->markers[i]);
        assert_waft(fixture.waft, waft_step(fixture.waft, 1));
    }
    tear_down(&fixture);
}

static void a_snapshot_of_a_statistic_has_its_plane(void **state) {
    ObservedModel fixture;
    set_up_on_reference(
        &fixture,
        HEAD(
            9,
            "4, 3, 2") "[field.c]\ninitial = x + 10 * y + 100 * z\nreaction = 1\n"
                       "[statistic.side]\nof = c\nat.y = 2\n[view]\nfield = side\nmode = volume\n");
    assert_true(isnan(take_snapshot(&fixture, OBSERVER_IDLE, 40, 20)->values[0]));
    assert_waft(fixture.waft, waft_step(fixture.waft, 3));
    const Scene *scene = take_snapshot(&fixture, OBSERVER_IDLE, 40, 20);
    assert_int_equal(downsample_count(&scene->downsample), 4 * 2);
    assert_exactly(scene->values[4 + 3], 3.5 + 20 + 150 + 2);
    tear_down(&fixture);
}

/* The diffusivity determines the method, so setting it replans the model. */
static const char SWARM[] = "[run]\ndt = 1\nsteps = 100000000\n"
                            "[grid]\ncells = 12, 8\nboundary = periodic\n"
                            "[parameters]\nspread = 0.1\n[wind]\nu = 0.3\n"
                            "[field.c]\nadvection = linear\ndiffusion = spread\ndecay = 0.01\n"
                            "[field.age]\nadvection = none\nupdate = step + 1\n"
                            "[agents.bee]\ncount = 20\ndiffusion = 0.2\nemit.c = 1\n"
                            "[telemetry]\nall = total(c)\n[view]\nfield = age\n";

static void check_observed_run(Platform platform) {
    ObservedModel fixture;
    set_up(&fixture, platform, SWARM);
    Waft *waft = fixture.waft;
    WaftController *controller = waft_controller_create(waft, 1);
    pthread_t thread = handle_run_in_thread(waft);
    for (int64_t moves = 0, last = 0; moves < 5; last = fixture.snapshot.step) {
        const Scene *scene = take_snapshot(&fixture, OBSERVER_RUNNING, 12, 8);
        assert_exactly(scene->values[17], (double)fixture.snapshot.step);
        assert_int_equal(scene->populations[0], 20);
        moves += fixture.snapshot.step > last;
    }
    WaftReply paused = handle_request(controller, "pause");
    assert_int_equal(paused.time, 1); /* snapshots did not advance the Lamport clock */
    assert_int_equal(handle_request(controller, "set spread 0.2").outcome, WAFT_APPLIED);
    assert_int_equal(handle_request(controller, "step 3").step, paused.step + 3);
    handle_request(controller, "set age -1");
    assert_exactly(take_snapshot(&fixture, OBSERVER_RUNNING, 12, 8)->values[17], -1);
    handle_request(controller, "stop");
    assert_int_equal(handle_join(thread), WAFT_STOPPED);
    waft_controller_destroy(controller);
    uint64_t observed_digest = tear_down(&fixture);

    waft = handle_start(platform, SWARM, NULL);
    assert_waft(waft, waft_step(waft, paused.step));
    assert_waft(waft, waft_do(waft, "set spread 0.2", NULL));
    assert_waft(waft, waft_step(waft, 3));
    assert_waft(waft, waft_do(waft, "set age -1", NULL));
    waft_finish(waft);
    assert_int_equal(waft_digest(waft), observed_digest);
    waft_destroy(waft);
}

static void snapshots_of_a_running_or_paused_model_do_not_change_its_digest(void **state) {
    Platform platforms[PLATFORMS_MAX];
    for (int i = 0, count = handle_platforms(platforms); i < count; i++)
        check_observed_run(platforms[i]);
}

int main(int count, char **words) {
    platforms_init(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_has_the_fields_agents_wind_and_telemetry),
        cmocka_unit_test(the_wind_of_a_snapshot_reads_the_present_telemetry),
        cmocka_unit_test(snapshots_gather_tracks_and_true_radii),
        cmocka_unit_test(a_snapshot_of_a_statistic_has_its_plane),
        cmocka_unit_test(snapshots_of_a_running_or_paused_model_do_not_change_its_digest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
