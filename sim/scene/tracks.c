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

/* A jump of over half a periodic axis went the other way round. */
static bool wraps(const Catalogue *catalogue, const float from[3], const float to[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (catalogue->is_periodic[axis] &&
            2 * fabsf(to[axis] - from[axis]) > (float)catalogue->cells[axis])
            return true;
    return false;
}

bool tracks_fill(const Tracks *tracks, Scene *scene, int index) {
    for (size_t i = 0; i < tracks->list.count; i++) {
        const TrackSample *samples = tracks->list.at[i].samples.at;
        for (size_t k = 0; k < tracks->list.at[i].samples.count; k++) {
            TrackPoint point = {.index = index,
                                .begins = !k || wraps(scene->catalogue, samples[k - 1].position,
                                                      samples[k].position)};
            memcpy(point.position, samples[k].position, sizeof point.position);
            if (!LIST_PUSH(scene->track_points, point)) return false;
        }
    }
    return true;
}
