/* tracks.c: follows the first agents that it meets, and thins a track when it is full. */
#include "sim/scene/tracks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void tracks_free(Tracks *tracks) {
    for (size_t i = 0; i < tracks->list.count; i++) free(tracks->list.at[i].samples.at);
    free(tracks->list.at);
    *tracks = (Tracks){0};
}

bool tracks_suit(const Tracks *tracks, const ViewTracks *view, int index) {
    return tracks->kind == view->kinds[index].kind && tracks->limit == view->limit &&
           tracks->duration == view->duration;
}

void tracks_reset(Tracks *tracks, const ViewTracks *view, int index) {
    tracks_free(tracks);
    *tracks = (Tracks){.kind = view->kinds[index].kind, view->limit, view->duration};
}

void tracks_advance(Tracks *tracks, double time) {
    double oldest = time - tracks->duration * (1 + 1e-9);
    size_t kept = 0;
    for (size_t i = 0; i < tracks->list.count; i++) {
        Track track = tracks->list.at[i];
        size_t old = 0;
        while (old < track.samples.count && track.samples.at[old].time < oldest) old++;
        track.samples.count -= old;
        if (old)
            memmove(track.samples.at, track.samples.at + old,
                    track.samples.count * sizeof(TrackSample));
        if (track.samples.count) tracks->list.at[kept++] = track;
        else free(track.samples.at);
    }
    tracks->list.count = kept;
}

static bool extend(Track *track, double time, const double position[3]) {
    if (track->samples.count && track->samples.at[track->samples.count - 1].time >= time)
        return true;
    if (track->skipped) track->samples.count--;
    if (track->samples.count == TRACK_MAX_SAMPLES) {
        track->samples.count /= 2;
        for (size_t i = 1; i < track->samples.count; i++)
            track->samples.at[i] = track->samples.at[2 * i];
        track->stride *= 2;
    }
    track->skipped = (track->skipped + 1) % track->stride;
    return LIST_PUSH(
        track->samples,
        (TrackSample){time, {(float)position[0], (float)position[1], (float)position[2]}});
}

bool tracks_end_before(const Tracks *tracks, int64_t id) {
    return tracks->list.count == (size_t)tracks->limit &&
           tracks->list.at[tracks->limit - 1].id < id;
}

bool tracks_add(Tracks *tracks, double time, int64_t id, const double position[3]) {
    size_t index = 0;
    for (size_t end = tracks->list.count; index < end;) {
        size_t middle = index + (end - index) / 2;
        if (tracks->list.at[middle].id < id) index = middle + 1;
        else end = middle;
    }
    if (index == tracks->list.count || tracks->list.at[index].id != id) {
        if (tracks->list.count == (size_t)tracks->limit) return true;
        if (!LIST_PUSH(tracks->list, (Track){0})) return false;
        Track *at = tracks->list.at + index;
        memmove(at + 1, at, (tracks->list.count - 1 - index) * sizeof *at);
        *at = (Track){id, .stride = 1};
    }
    return extend(&tracks->list.at[index], time, position);
}

static bool add_point(Scene *scene, int index, bool begins, const double position[3]) {
    return LIST_PUSH(
        scene->track_points,
        (TrackPoint){.position = {(float)position[0], (float)position[1], (float)position[2]},
                     .index = index,
                     .begins = begins});
}

/* Of the edges that a move has yet to cross, finds the first. Returns its axis, or -1. */
static int find_crossing(const Catalogue *catalogue, const double from[3], const double to[3],
                         const double shifts[3], double *fraction) {
    int first = -1;
    for (int axis = 0; axis < 3; axis++) {
        if (!shifts[axis]) continue;
        double edge = shifts[axis] > 0 ? catalogue->cells[axis] : 0, move = to[axis] - from[axis],
               part = move ? (edge - from[axis]) / move : 0;
        if (first < 0 || part < *fraction) first = axis, *fraction = part;
    }
    return first;
}

/* A jump of over half a periodic axis went the other way round: the track runs to one edge, and
   begins again at the other. */
static bool add_move(Scene *scene, int index, const float start[3], const float end[3]) {
    const Catalogue *catalogue = scene->catalogue;
    double from[3], to[3], shifts[3] = {0}, fraction = 0;
    for (int axis = 0; axis < 3; axis++) {
        double cells = catalogue->cells[axis], move = end[axis] - start[axis];
        if (catalogue->is_periodic[axis] && 2 * fabs(move) > cells)
            shifts[axis] = -copysign(cells, move);
        from[axis] = start[axis];
        to[axis] = end[axis] + shifts[axis];
    }
    for (int axis; (axis = find_crossing(catalogue, from, to, shifts, &fraction)) >= 0;) {
        for (int k = 0; k < 3; k++) from[k] += fraction * (to[k] - from[k]);
        if (!add_point(scene, index, false, from)) return false;
        from[axis] -= shifts[axis];
        to[axis] -= shifts[axis];
        shifts[axis] = 0;
        if (!add_point(scene, index, true, from)) return false;
    }
    return add_point(scene, index, false, to);
}

bool tracks_fill(const Tracks *tracks, Scene *scene, int index) {
    bool ok = true;
    for (size_t i = 0; i < tracks->list.count; i++) {
        const TrackSample *samples = tracks->list.at[i].samples.at;
        for (size_t k = 0; ok && k < tracks->list.at[i].samples.count; k++) {
            const float *at = samples[k].position;
            ok = k ? add_move(scene, index, samples[k - 1].position, at)
                   : add_point(scene, index, true, (double[]){at[0], at[1], at[2]});
        }
    }
    return ok;
}
