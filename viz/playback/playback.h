/* playback.h: fills scenes from an output's frames, even while the output is being written. */
#pragma once

#include "io/input/file_set.h"
#include "sim/scene/scene.h"

typedef struct Playback Playback;

/* On success the caller calls playback_close. */
bool playback_open(Playback **out, const char *path, Diag *diag);
void playback_close(Playback *playback);

/* Reopens the output, to find new frames. The playback is still usable after a failure. */
bool playback_refresh(Playback *playback, Diag *diag);

/* The catalogue is valid until playback_close. */
const Catalogue *playback_catalogue(const Playback *playback);
size_t playback_count_frames(const Playback *playback);
bool playback_is_running(const Playback *playback);

/* Sets the catalogue's has_wind. That may read input files, so playback_read_view does it only for
   a view with arrows. */
bool playback_find_wind(Playback *playback, Diag *diag);

/* Why the scenario's wind cannot be drawn; NULL if it can, or if there is none. */
const char *playback_why_no_wind(const Playback *playback);

/* The scenario stored in the output. Its [view] may be edited before playback_read_view. */
Ini *playback_scenario(Playback *playback);
bool playback_read_view(Playback *playback, ViewSettings *out, Diag *diag);

/* Fills a scene that was prepared with the playback's catalogue. */
bool playback_fill(Playback *playback, Scene *scene, size_t frame, Diag *diag);

/* Adds the output, and the files that its run read, as far as they can be found. */
bool playback_list_files(const Playback *playback, FileSet *files, Diag *diag);
