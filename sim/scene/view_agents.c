/* view_agents.c: the keys agents, radius.KIND, color.KIND and tracks. */
#include "sim/scene/view_agents.h"

#include <math.h>
#include <string.h>

static bool find_kind(ViewReader *reader, const char *name, const IniEntry *entry, int *out) {
    const Catalogue *catalogue = reader->catalogue;
    NamedArray kinds = {"kind of agent", catalogue->kinds, sizeof(CatalogueKind),
                        catalogue->kind_count};
    return view_reader_find(reader, kinds, name, entry, out);
}

static bool add_kind(ViewReader *reader, const IniEntry *entry, char *state) {
    const Catalogue *catalogue = reader->catalogue;
    ViewSettings *view = reader->view;
    ShownKind shown = {.state = VIEW_NONE};
    if (!find_kind(reader, strsep(&state, "."), entry, &shown.kind)) return false;
    if (shown.kind == VIEW_NONE) return true;
    const CatalogueKind *kind = &catalogue->kinds[shown.kind];
    NamedArray states = {"state", kind->states, sizeof(char *), kind->state_count};
    if (state && !view_reader_find(reader, states, state, entry, &shown.state)) return false;
    for (int i = 0; i < view->kind_count; i++) {
        if (view->kinds[i].kind == shown.kind)
            return diag_refuse(reader->diag, entry->place, "agents lists %s twice", kind->name);
        if (state && view->kinds[i].state != VIEW_NONE)
            return diag_refuse(reader->diag, entry->place,
                               "only one kind can be coloured by a state");
    }
    if (view->kind_count == VIEW_MAX_KINDS)
        return diag_refuse(reader->diag, entry->place, "at most %d kinds can be shown",
                           VIEW_MAX_KINDS);
    view->kinds[view->kind_count++] = shown;
    return true;
}

/* The number of a state whose name ends the text, or VIEW_NONE. *start is where that name begins.
 */
static int find_last_state(const CatalogueKind *kind, const char *text, const char **start) {
    for (*start = text + strlen(text); *start > text && !strchr("+-*/^() \t", (*start)[-1]);)
        --*start;
    for (int state = 0; state < kind->state_count; state++)
        if (strcmp(kind->states[state], *start) == 0) return state;
    return VIEW_NONE;
}

/* A radius is a number, a state, or a number times a state. */
static bool read_radius(ViewReader *reader, const IniEntry *entry, const char *name) {
    static const char EXAMPLE[] = "5, or STATE, or 0.5 * STATE";
    int kind = 0;
    if (!find_kind(reader, name, entry, &kind)) return false;
    if (kind == VIEW_NONE || is_word(entry->value, "none")) return true;
    const char *start = NULL;
    int state = find_last_state(&reader->catalogue->kinds[kind], entry->value, &start);
    double at[3] = {0}; /* the radius where the state is 0, 1 and 2 */
    for (int i = 0; i < 3; i++) {
        KeyValue setting = {entry->value, entry->place, true};
        if (state != VIEW_NONE)
            setting.text = pool_format(&reader->language.pool, "%.*s%d",
                                       (int)(start - entry->value), entry->value, i);
        if (!setting.text || !view_reader_numbers(reader, entry->key, setting, 1, &at[i], EXAMPLE))
            return false;
    }
    if (!(at[1] > 0 && isfinite(at[1])) ||
        (state != VIEW_NONE && (at[0] != 0 || at[2] != 2 * at[1])))
        return diag_refuse(reader->diag, entry->place,
                           "%s is a length above 0, a state, or a multiple of one: %s", entry->key,
                           EXAMPLE);
    for (int i = 0; i < reader->view->kind_count; i++) {
        ShownKind *shown = &reader->view->kinds[i];
        if (shown->kind == kind) shown->radius = at[1], shown->radius_state = state;
    }
    return true;
}

static bool add_track(ViewReader *reader, const IniEntry *entry, char *name) {
    ViewTracks *tracks = &reader->view->tracks;
    ShownKind shown = {.state = VIEW_NONE};
    if (!find_kind(reader, name, entry, &shown.kind)) return false;
    if (tracks->kind_count == VIEW_MAX_KINDS)
        return diag_refuse(reader->diag, entry->place, "at most %d kinds can be shown",
                           VIEW_MAX_KINDS);
    if (shown.kind != VIEW_NONE) tracks->kinds[tracks->kind_count++] = shown;
    return true;
}

static bool read_tracks(ViewReader *reader) {
    ViewSettings *view = reader->view;
    ViewTracks *tracks = &view->tracks;
    KeyValue count = view_reader_get(reader, "tracks.count"),
             duration = view_reader_get(reader, "tracks.duration");
    double limit = 0;
    tracks->duration = INFINITY;
    if (!view_reader_numbers(reader, "tracks.count", count, 1, &limit, "100") ||
        (duration.given &&
         !view_reader_numbers(reader, "tracks.duration", duration, 1, &tracks->duration, "60")))
        return false;
    if (!(limit >= 1 && limit <= VIEW_MAX_TRACKS && limit == floor(limit)))
        return diag_refuse(reader->diag, count.place, "tracks.count is a whole number from 1 to %d",
                           VIEW_MAX_TRACKS);
    if (!(tracks->duration > 0))
        return diag_refuse(reader->diag, duration.place, "tracks.duration must be more than 0");
    tracks->limit = (int)limit;
    const IniEntry *entry = section_find(reader->section, "tracks");
    if (!entry || is_word(entry->value, "no")) return true;
    if (!is_word(entry->value, "yes")) return view_reader_list(reader, entry, add_track);
    memcpy(tracks->kinds, view->kinds, sizeof view->kinds);
    tracks->kind_count = view->kind_count;
    return true;
}

bool view_agents_read(ViewReader *reader) {
    ViewSettings *view = reader->view;
    const IniEntry *kinds = section_find(reader->section, "agents");
    for (int i = 0; !kinds && i < reader->catalogue->kind_count && i < VIEW_MAX_KINDS; i++)
        view->kinds[view->kind_count++] = (ShownKind){i, .state = VIEW_NONE};
    bool ok = view_reader_scale(reader, &view->state_scale, "agents.") &&
              (!kinds || view_reader_list(reader, kinds, add_kind));
    for (size_t i = 0; ok && i < reader->section->count; i++) {
        const IniEntry *entry = &reader->section->entries[i];
        const char *name = key_after(entry->key, "radius");
        ok = !name || read_radius(reader, entry, name);
    }
    return ok && read_tracks(reader);
}

bool view_agents_read_colour(ViewReader *reader, const IniEntry *entry, const char *name) {
    ViewSettings *view = reader->view;
    int kind = 0;
    Colour colour;
    if (!find_kind(reader, name, entry, &kind) || !view_reader_colour(reader, entry, &colour))
        return false;
    for (int i = 0; i < view->kind_count; i++)
        if (view->kinds[i].kind == kind) view->kinds[i].colour = colour;
    for (int i = 0; i < view->tracks.kind_count; i++)
        if (view->tracks.kinds[i].kind == kind) view->tracks.kinds[i].colour = colour;
    return true;
}
