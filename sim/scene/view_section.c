/* view_section.c: the keys of [view], their defaults and their checks. */
#include "sim/scene/view_section.h"

#include "io/files/path.h"
#include "io/text/word.h"
#include "sim/scene/view_agents.h"
#include "sim/scene/view_layers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Key KEYS[] = {
    {"field",
     .help = "a field, a density, a statistic, a map, another name in [output] fields, or none"},
    {"range", "auto", .help = "the values at the two ends of the colour bar, or auto"},
    {"scale", "linear", "linear, log", .help = "of the colour bar"},
    {"colormap", "viridis", COLORMAP_NAMES, .help = "the field's colours"},
    {"classes", .is_text = true,
     .help = "names for the field's values: water, forest, or 11: water, 41: forest"},
    {"contours", .help = "a list of levels, auto or none"},
    {"contours.field", .help = "what is contoured; by default, the field"},
    {"contours.scale", "linear", "linear, log", .help = "of that field's automatic levels"},
    {"contours.color", .is_text = true, .help = "by default, black or white"},
    {"basemap", .is_text = true,
     .help = "what lies underneath: a field, a map, or a PNG or TIFF file"},
    {"basemap.range", "auto", .help = "as range, for that field or map"},
    {"basemap.scale", "linear", "linear, log", .help = "as scale, for that field or map"},
    {"basemap.colormap", "grey", COLORMAP_NAMES, .help = "as colormap, for that field or map"},
    {"basemap.classes", .is_text = true, .help = "as classes, for that field or map"},
    {"basemap.extent", .help = "the low and high x, then y, of an image that has no coordinates"},
    {"opacity", "0.7", .help = "of the field over a base map, from 0 to 1"},
    {"under", .refusal = "write basemap, for a field, a map or an image underneath"},
    {"background", .refusal = "write basemap, for a field, a map or an image underneath; or theme"},
    {"agents", .help = "a list of kinds, or none; KIND.STATE colours one of them by a state"},
    {"agents.range", "auto", .help = "as range, for that state"},
    {"agents.scale", "linear", "linear, log", .help = "as scale, for that state"},
    {"agents.colormap", "plasma", COLORMAP_NAMES, .help = "as colormap, for that state"},
    {"color.*", .is_text = true,
     .help = "of a kind or a class: a common colour's name, or RRGGBB in hexadecimal"},
    {"radius.*", .help = "a kind's true radius: a length, a state, or a multiple of a state"},
    {"tracks", .help = "a list of kinds whose paths are drawn, yes or none"},
    {"tracks.count", "20", .help = "how many agents of each kind are followed"},
    {"tracks.duration", .help = "how far back in time they reach; by default, to the start"},
    {"receptors", "yes", "no, yes", .help = "whether receptors are drawn, with their names"},
    {"mode", "slice", "slice, sum, volume", .help = "how a 3D grid is shown"},
    {"slice", "z", .help = "the axis across a slice or along a sum, and the slice's place: z, 1.5"},
    {"angles", "30, 25", .help = "degrees by which a volume is turned and tilted"},
    {"transparent", "auto", "auto, low, middle, high",
     .help = "which values a volume lets you see through"},
    {"limits.@", .help = "the two ends of what is visible; by default, the whole grid"},
    {"aspect", "auto", "auto, equal, fill", .help = "whether the axes have one scale"},
    {"arrows", "auto", "no, yes, auto",
     .help = "whether the wind is drawn; auto: not over a statistic"},
    {"telemetry", .help = "a list of up to four names to plot, or none; by default, three"},
    {"title", .is_text = true, .help = "by default, the file's name"},
    {"units.length", .is_text = true, .help = "for the axes' labels"},
    {"units.time", .is_text = true, .help = "for the time's label"},
    {"theme", "light", "light, dark", .help = "the background colour"},
};
const SectionKind VIEW_SECTION = {"view", SECTION_SINGLE, KEYS, COUNT_OF(KEYS)};

static bool add_metric(ViewReader *reader, const IniEntry *entry, char *name) {
    ViewSettings *view = reader->view;
    NamedArray metrics = {"telemetry", reader->catalogue->metrics, sizeof(char *),
                          reader->catalogue->metric_count};
    if (view->metric_count == VIEW_MAX_METRICS)
        return diag_refuse(reader->diag, entry->place, "at most %d names can be plotted",
                           VIEW_MAX_METRICS);
    if (!view_reader_find(reader, metrics, name, entry, &view->metrics[view->metric_count]))
        return false;
    view->metric_count += view->metrics[view->metric_count] != VIEW_NONE;
    return true;
}

static bool read_colours(ViewReader *reader) {
    bool ok = true;
    for (size_t i = 0; ok && i < reader->section->count; i++) {
        const IniEntry *entry = &reader->section->entries[i];
        const char *name = key_after(entry->key, "color");
        ViewClass *named = name ? view_layers_find_class(reader->view, name) : NULL;
        if (named) ok = view_reader_colour(reader, entry, &named->colour);
        else if (name) ok = view_agents_read_colour(reader, entry, name);
    }
    return ok;
}

static bool read_metrics(ViewReader *reader) {
    ViewSettings *view = reader->view;
    const IniEntry *metrics = section_find(reader->section, "telemetry");
    for (int i = 0; !metrics && i < reader->catalogue->metric_count && i < 3; i++)
        view->metrics[view->metric_count++] = i;
    return !metrics || view_reader_list(reader, metrics, add_metric);
}

static bool refuse_outside(const ViewReader *reader, const char *key, Place place, int axis) {
    const Catalogue *catalogue = reader->catalogue;
    return diag_refuse(reader->diag, place, "%s is outside the grid, where %c goes from %g to %g",
                       key, 'x' + axis, catalogue->origin[axis],
                       catalogue_coordinate(catalogue, axis, catalogue->cells[axis]));
}

/* Snaps to a nearby cell face: a model and its output round the grid's spacing differently, and
   must choose the same cell. */
static double position_of(const Catalogue *catalogue, int axis, double coordinate) {
    double position = catalogue_position(catalogue, axis, coordinate);
    return fabs(position - round(position)) < 1e-6 ? round(position) : position;
}

/* Accepts "z", "z, 1.5", "z = 1.5" or "1.5". */
static bool read_slice(ViewReader *reader) {
    const Catalogue *catalogue = reader->catalogue;
    ViewSettings *view = reader->view;
    KeyValue slice = view_reader_get(reader, "slice");
    char letter = word_fold(slice.text[0]);
    if (letter >= 'x' && letter <= 'z' && strchr(" ,=:", slice.text[1])) {
        view->axis = letter - 'x';
        slice.text += 1 + strspn(slice.text + 1, " ,=:");
    }
    int cells = catalogue->cells[view->axis];
    double coordinate = 0;
    view->layer = cells / 2;
    if (!slice.text[0]) return true;
    if (!view_reader_numbers(reader, "slice", slice, 1, &coordinate, "z, 1.5")) return false;
    double position = position_of(catalogue, view->axis, coordinate);
    if (position < 0 || position > cells)
        return refuse_outside(reader, "slice", slice.place, view->axis);
    view->layer = (int)fmin(position, cells - 1);
    return true;
}

static bool read_limits(ViewReader *reader, int axis) {
    char key[] = "limits.x";
    key[sizeof key - 2] = (char)('x' + axis);
    KeyValue limits = view_reader_get(reader, key);
    double ends[2], *low = &reader->view->low[axis], *high = &reader->view->high[axis];
    if (!limits.given) return true;
    if (!view_reader_range(reader, key, limits, ends)) return false;
    *low = fmax(*low, position_of(reader->catalogue, axis, ends[0]));
    *high = fmin(*high, position_of(reader->catalogue, axis, ends[1]));
    return *high - *low > 1e-6 || refuse_outside(reader, key, limits.place, axis);
}

static bool read_camera(ViewReader *reader) {
    static const char *const KEYS_3D[] = {"mode", "slice", "angles"};
    ViewSettings *view = reader->view;
    for (size_t i = 0; reader->catalogue->axes < 3 && i < COUNT_OF(KEYS_3D); i++)
        if (view_reader_get(reader, KEYS_3D[i]).given)
            return diag_refuse(reader->diag, view_reader_get(reader, KEYS_3D[i]).place,
                               "%s is for a grid with three axes", KEYS_3D[i]);
    int mode = 0, aspect = 0;
    double angles[2] = {0};
    view_settings_show_all(view, reader->catalogue);
    bool ok = section_check_axes(reader->section, reader->catalogue->axes, reader->diag) &&
              section_choose(reader->section, "mode", &mode, reader->diag) &&
              section_choose(reader->section, "aspect", &aspect, reader->diag) &&
              view_reader_numbers(reader, "angles", view_reader_get(reader, "angles"), 2, angles,
                                  "30, 25") &&
              read_slice(reader);
    for (int axis = 0; ok && axis < 3; axis++) ok = read_limits(reader, axis);
    view->mode = (ViewMode)mode;
    view->aspect = (ViewAspect)aspect;
    view->turn = fmod(angles[0], 360);
    view->tilt = angles[1];
    return ok && (fabs(view->tilt) <= 90 ||
                  diag_refuse(reader->diag, view_reader_get(reader, "angles").place,
                              "the tilt goes from -90 to 90 degrees"));
}

static void read_text(const ViewReader *reader, const char *key, char *out, size_t size) {
    KeyValue setting = view_reader_get(reader, key);
    if (setting.given) snprintf(out, size, "%s", setting.text);
}

static bool read_style(ViewReader *reader) {
    ViewSettings *view = reader->view;
    Span stem = path_stem(reader->catalogue->path ? reader->catalogue->path : "");
    snprintf(view->title, sizeof view->title, "%.*s", (int)span_length(stem), stem.begin);
    read_text(reader, "title", view->title, sizeof view->title);
    read_text(reader, "units.length", view->length_units, sizeof view->length_units);
    read_text(reader, "units.time", view->time_units, sizeof view->time_units);
    static const double TRANSPARENT[] = {NAN, 0, 0.5, 1};
    int arrows = 0, receptors = 0, transparent = 0, dark = 0;
    bool ok = section_choose(reader->section, "arrows", &arrows, reader->diag) &&
              section_choose(reader->section, "receptors", &receptors, reader->diag) &&
              section_choose(reader->section, "transparent", &transparent, reader->diag) &&
              section_choose(reader->section, "theme", &dark, reader->diag);
    /* The wind of one moment says nothing about a statistic. */
    bool is_statistic =
        view->field != VIEW_NONE && reader->catalogue->fields[view->field].is_statistic;
    view->arrows = arrows == 1 || (arrows == 2 && !is_statistic);
    view->receptors = receptors;
    view->transparent = TRANSPARENT[transparent];
    view->dark = dark;
    return ok;
}

bool view_section_read(ViewSettings *out, const Catalogue *catalogue, const Section *section,
                       Diag *diag) {
    ViewSettings view = {.axis = 2};
    Diag local_diag = {0}; /* a Language would treat an earlier failure in its Diag as its own */
    ViewReader reader = {&view, catalogue, section, .diag = &local_diag};
    bool ok = view_reader_start(&reader) && view_layers_read(&reader) &&
              view_agents_read(&reader) && read_metrics(&reader) && read_colours(&reader) &&
              read_camera(&reader) && read_style(&reader);
    if (ok) view_settings_fit(&view, catalogue);
    language_free(&reader.language);
    if (ok) *out = view;
    else *diag = local_diag;
    return ok;
}

bool view_section_names_field(const Section *section, const char *name) {
    for (size_t i = 0; i < section->count; i++)
        if (word_is_among(span_of(section->entries[i].key), "field basemap contours.field") &&
            strcmp(section->entries[i].value, name) == 0)
            return true;
    return false;
}

bool view_section_lists_class(const char *classes, const char *name) {
    for (const char *at = classes; *at; at += *at != '\0') {
        Span item = {at, at + strcspn(at, ",:=")};
        if (view_layers_is_class(span_trim(item), name)) return true;
        at = item.end;
    }
    return false;
}
