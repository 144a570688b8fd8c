/* tracks.h: the paths of some agents of one kind, gathered from one moment after another. */
#pragma once

#include "sim/scene/scene.h"

typedef struct {
    double time;
    float position[3];
} TrackSample;

typedef struct {
    int64_t id;
    LIST(TrackSample) samples;
    int stride, skipped; /* one in `stride` samples is kept; the last is provisional if `skipped` */
} Track;

/* A zeroed Tracks is empty. */
typedef struct {
    LIST(Track) list; /* by rising id */
    int kind, limit;
    double duration;
} Tracks;

enum { TRACK_MAX_SAMPLES = 1024 };

/* Whether the tracks were gathered as the view now asks, for its kind number `index`. */
bool tracks_suit(const Tracks *tracks, const ViewTracks *view, int index);
void tracks_reset(Tracks *tracks, const ViewTracks *view, int index);
void tracks_free(Tracks *tracks);

/* Call this before a moment's agents are added. It forgets what is older than the duration. */
void tracks_advance(Tracks *tracks, double time);

/* Extends an agent's track, or begins one if there is room. False if out of memory. */
bool tracks_add(Tracks *tracks, double time, int64_t id, const double position[3]);

/* Whether tracks_add would ignore this id and all greater ones. */
bool tracks_end_before(const Tracks *tracks, int64_t id);

/* Appends them to the scene's track points. False if out of memory. */
bool tracks_fill(const Tracks *tracks, Scene *scene, int index);
