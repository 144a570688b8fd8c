/* test_tracks.c: tracks stay bounded, and keep their ends. */
#include "sim/scene/tracks.h"
#include "tests/support/test.h"

#include <math.h>

static void a_long_track_is_thinned_evenly(void **state) {
    Tracks tracks = {.limit = 1, .duration = INFINITY};
    for (int time = 0; time < 9000; time++) {
        tracks_advance(&tracks, time);
        assert_true(tracks_add(&tracks, time, 7, (double[]){time, 0, 0}) &&
                    tracks_add(&tracks, time, 8, (double[3]){0}));
        const Track *track = tracks.list.at;
        assert_true(tracks.list.count == 1 && track->samples.count <= TRACK_MAX_SAMPLES);
        assert_exactly(track->samples.at[0].position[0], 0);
        assert_exactly(track->samples.at[track->samples.count - 1].position[0], time);
    }
    const Track *track = tracks.list.at;
    for (size_t i = 1; i < track->samples.count; i++)
        assert_true(track->samples.at[i].time - track->samples.at[i - 1].time <=
                    4 * 9000.0 / TRACK_MAX_SAMPLES);
    tracks_free(&tracks);
}

static void an_expired_track_makes_room_for_another(void **state) {
    Tracks tracks = {.limit = 1, .duration = 2};
    for (int time = 0; time < 5; time++) {
        tracks_advance(&tracks, time);
        assert_true(tracks_add(&tracks, time, time ? 2 : 1, (double[3]){0}));
        assert_int_equal(tracks.list.at[0].id, time < 3 ? 1 : 2);
    }
    tracks_free(&tracks);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_track_is_thinned_evenly),
                                       cmocka_unit_test(an_expired_track_makes_room_for_another)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
