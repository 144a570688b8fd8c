/* stored_agents.c: reads a frame's rows in batches. */
#include "viz/playback/stored_agents.h"

#include "io/util/minmax.h"

#include <stdlib.h>

enum { BATCH = 1 << 16, TRACK_BATCH = 1 << 12 }; /* rows at a time */

typedef struct {
    Scene *scene;
    OutputSource source;
    Diag *diag;
    const CatalogueKind *kind;
    double *starts; /* the first row of each frame up to the one that is shown, and of the next */
    double positions[3][BATCH], states[2][BATCH];
    int64_t ids[TRACK_BATCH];
} AgentReader;

static bool choose_kind(AgentReader *reader, int kind, size_t frame) {
    reader->kind = &reader->scene->catalogue->kinds[kind];
    double *starts = reader->starts;
    if (!output_rows_read(reader->source, reader->kind->name, "count", 0, frame + 1, starts + 1,
                          reader->diag))
        return false;
    for (size_t i = 1; i <= frame + 1; i++)
        starts[i] = starts[i - 1] + (starts[i] > 0 ? starts[i] : 0);
    return starts[frame + 1] < 0x1p53 ||
           output_rows_refuse_change(reader->source, reader->kind->name, reader->diag);
}

static bool read_positions(AgentReader *reader, size_t first, size_t count) {
    static const char *const AXES[] = {"x", "y", "z"};
    bool ok = true;
    for (int axis = 0; ok && axis < 3 && axis < reader->scene->catalogue->axes; axis++)
        ok = output_rows_read(reader->source, reader->kind->name, AXES[axis], first, count,
                              reader->positions[axis], reader->diag);
    return ok;
}

/* Clamps, so that rounding cannot put an agent on the boundary outside the grid. */
static const double *position_of(const AgentReader *reader, size_t row, double position[3]) {
    const Catalogue *catalogue = reader->scene->catalogue;
    for (int axis = 0; axis < 3; axis++) {
        double at = axis < catalogue->axes
                        ? catalogue_position(catalogue, axis, reader->positions[axis][row])
                        : 0;
        position[axis] = at < 0 ? 0 : at > catalogue->cells[axis] ? catalogue->cells[axis] : at;
    }
    return position;
}

static bool add_agents(AgentReader *reader, int z_order, size_t first, size_t count) {
    const ShownKind *shown = &reader->scene->view.kinds[z_order];
    const int states[2] = {shown->state, shown->radius > 0 ? shown->radius_state : VIEW_NONE};
    bool ok = read_positions(reader, first, count);
    for (int k = 0; ok && k < 2; k++)
        ok = states[k] == VIEW_NONE ||
             output_rows_read(reader->source, reader->kind->name, reader->kind->states[states[k]],
                              first, count, reader->states[k], reader->diag);
    for (size_t i = 0; ok && i < count; i++) {
        double position[3], state = states[0] == VIEW_NONE ? 0 : reader->states[0][i];
        position_of(reader, i, position);
        if (shown->radius > 0)
            ok = scene_add_body(reader->scene, z_order, position, state,
                                states[1] == VIEW_NONE ? 1 : reader->states[1][i]) ||
                 diag_no_memory(reader->diag);
        else scene_add_agent(reader->scene, z_order, position, state);
    }
    return ok;
}

static bool fill_kind(AgentReader *reader, int z_order, size_t frame) {
    if (!choose_kind(reader, reader->scene->view.kinds[z_order].kind, frame)) return false;
    size_t first = (size_t)reader->starts[frame], end = (size_t)reader->starts[frame + 1];
    reader->scene->populations[z_order] = (int64_t)(end - first);
    bool ok = true;
    for (; ok && first < end; first += BATCH)
        ok = add_agents(reader, z_order, first, MIN_OF(end - first, BATCH));
    return ok;
}

/* A frame's rows are in the order of their ids, so most need not be read. */
static bool extend_tracks(AgentReader *reader, Tracks *tracks, size_t frame) {
    double time = 0, position[3];
    if (!output_rows_read(reader->source, "", "time", frame, 1, &time, reader->diag)) return false;
    tracks_advance(tracks, time);
    for (size_t first = (size_t)reader->starts[frame], end = (size_t)reader->starts[frame + 1];
         first < end; first += TRACK_BATCH) {
        size_t count = MIN_OF(end - first, TRACK_BATCH);
        if (!output_rows_read_ids(reader->source, reader->kind->name, first, count, reader->ids,
                                  reader->diag) ||
            !read_positions(reader, first, count))
            return false;
        for (size_t i = 0; i < count; i++) {
            if (tracks_end_before(tracks, reader->ids[i])) return true;
            if (!tracks_add(tracks, time, reader->ids[i], position_of(reader, i, position)))
                return diag_no_memory(reader->diag);
        }
    }
    return true;
}

static bool fill_tracks(AgentReader *reader, StoredTracks *stored, int index, size_t frame) {
    const ViewTracks *view = &reader->scene->view.tracks;
    Tracks *tracks = &stored->tracks[index];
    size_t *done = &stored->frames[index];
    if (!tracks_suit(tracks, view, index) || *done > frame + 1) {
        tracks_reset(tracks, view, index);
        *done = 0;
    }
    bool ok = choose_kind(reader, tracks->kind, frame);
    for (; ok && *done <= frame; *done += ok) ok = extend_tracks(reader, tracks, *done);
    return ok && (tracks_fill(tracks, reader->scene, index) || diag_no_memory(reader->diag));
}

bool stored_agents_fill(Scene *scene, StoredTracks *stored, OutputSource source, size_t frame,
                        Diag *diag) {
    if (!scene->view.kind_count && !scene->view.tracks.kind_count) return true;
    AgentReader *reader = malloc(sizeof *reader);
    if (!reader) return diag_no_memory(diag);
    reader->scene = scene, reader->source = source, reader->diag = diag;
    bool ok = (reader->starts = calloc(frame + 2, sizeof(double))) || diag_no_memory(diag);
    for (int z_order = 0; ok && z_order < scene->view.kind_count; z_order++)
        ok = fill_kind(reader, z_order, frame);
    for (int i = 0; ok && i < scene->view.tracks.kind_count; i++)
        ok = fill_tracks(reader, stored, i, frame);
    free(reader->starts);
    free(reader);
    return ok;
}

void stored_agents_free_tracks(StoredTracks *stored) {
    for (int i = 0; i < VIEW_MAX_KINDS; i++) tracks_free(&stored->tracks[i]);
    *stored = (StoredTracks){0};
}
