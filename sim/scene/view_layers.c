/* view_layers.c: the keys field, basemap, contours and classes, and those that go with them. */
#include "sim/scene/view_layers.h"

#include "io/files/path.h"
#include "io/text/word.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `entry` may be NULL. */
static bool find_field(ViewReader *reader, const IniEntry *entry, int *out) {
    const Catalogue *catalogue = reader->catalogue;
    NamedArray fields = {"field", catalogue->fields, sizeof(CatalogueField),
                         catalogue->field_count};
    *out = VIEW_NONE;
    return !entry || is_word(entry->value, "none") ||
           view_reader_find(reader, fields, entry->value, entry, out);
}

/* A field with no axis at all has nothing to draw. */
static bool check_axes(ViewReader *reader, int field, const char *key) {
    const Catalogue *catalogue = reader->catalogue;
    return field == VIEW_NONE || catalogue->fields[field].lacks != (1U << catalogue->axes) - 1 ||
           diag_refuse(reader->diag, view_reader_get(reader, key).place,
                       "%s is a single number; to plot it, read it in [telemetry]",
                       catalogue->fields[field].name);
}

/* Sets *replaced if the output omits the field that [view] names, and another is shown. */
static bool read_field(ViewReader *reader, bool *replaced) {
    const Catalogue *catalogue = reader->catalogue;
    const IniEntry *entry = section_find(reader->section, "field");
    ViewSettings *view = reader->view;
    if (!view_reader_scale(reader, &view->field_scale, "") ||
        !find_field(reader, entry, &view->field))
        return false;
    if (view->field != VIEW_NONE || (entry && is_word(entry->value, "none")))
        return check_axes(reader, view->field, "field");
    for (int i = catalogue->field_count - 1; i >= 0; i--)
        if (!catalogue->fields[i].is_extra &&
            catalogue->fields[i].lacks != (1U << catalogue->axes) - 1)
            view->field = i;
    *replaced = entry != NULL;
    return true;
}

static bool try_image(ViewBase *base, const char *beside, const char *name) {
    Span folder = path_folder_for(beside, name);
    snprintf(base->image, sizeof base->image, "%.*s%s", (int)span_length(folder), folder.begin,
             name);
    return access(base->image, F_OK) == 0;
}

/* An image lies beside the scenario, as other inputs do. An output may have been moved together
   with it, and a name on the command line is most likely in the working folder. */
static bool find_image(ViewReader *reader, const IniEntry *entry) {
    const Catalogue *catalogue = reader->catalogue;
    const char *places[] = {entry->first_line ? NULL : "", catalogue->scenario_path,
                            catalogue->path, ""};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && try_image(&reader->view->base, places[i], entry->value)) return true;
    return diag_refuse(reader->diag, entry->place,
                       "%s: %s; --set view.basemap=none draws without it", entry->value,
                       path_explain_absence(entry->value));
}

static bool read_extent(ViewReader *reader) {
    ViewBase *base = &reader->view->base;
    KeyValue setting = view_reader_get(reader, "basemap.extent");
    double ends[4];
    if (!(base->has_extent = setting.given)) return true;
    if (!view_reader_numbers(reader, "basemap.extent", setting, 4, ends, "0, 800, 0, 600"))
        return false;
    memcpy(base->extent, ends, sizeof ends);
    return (ends[0] < ends[1] && ends[2] < ends[3] &&
            isfinite(ends[1] - ends[0] + ends[3] - ends[2])) ||
           diag_refuse(reader->diag, setting.place,
                       "basemap.extent is the low and high x, then the low and high y");
}

static bool read_base(ViewReader *reader) {
    ViewBase *base = &reader->view->base;
    const IniEntry *entry = section_find(reader->section, "basemap");
    const char *dot = entry ? strrchr(entry->value, '.') : NULL;
    bool is_image = dot && word_is_among(span_of(dot + 1), "png tif tiff");
    KeyValue opacity = view_reader_get(reader, "opacity");
    if (dot && word_is_among(span_of(dot + 1), "jpg jpeg gif webp jp2 bmp"))
        return diag_refuse(reader->diag, entry->place,
                           "a base map's image is a PNG or a TIFF; save this one as PNG, or keep "
                           "its coordinates with `gdal_translate %s base.tif`",
                           entry->value);
    if (dot && word_is_among(span_of(dot + 1), "nc asc geojson shp"))
        return diag_refuse(reader->diag, entry->place,
                           "basemap is a field, a map, or an image in PNG or TIFF; read this file "
                           "in a [map], and give that map's name");
    return view_reader_scale(reader, &base->scale, "basemap.") && read_extent(reader) &&
           find_field(reader, is_image ? NULL : entry, &base->field) &&
           check_axes(reader, base->field, "basemap") && (!is_image || find_image(reader, entry)) &&
           view_reader_numbers(reader, "opacity", opacity, 1, &base->opacity, "0.7") &&
           ((base->opacity >= 0 && base->opacity <= 1) ||
            diag_refuse(reader->diag, opacity.place, "opacity goes from 0 to 1"));
}

static bool read_levels(ViewReader *reader, KeyValue setting) {
    ViewContours *contours = &reader->view->contours;
    const Syntax *list = syntax_parse(&reader->language.pool, setting.text, setting.place);
    if (!list) return false;
    if (list->count > VIEW_MAX_LEVELS)
        return diag_refuse(reader->diag, setting.place, "contours takes at most %d levels",
                           VIEW_MAX_LEVELS);
    contours->level_count = list->count;
    return view_reader_numbers(reader, "contours", setting, list->count, contours->levels,
                               "1.5, 3, 5") ||
           diag_append(reader->diag, "; or auto; contours.field chooses the field");
}

static bool read_contours(ViewReader *reader, bool replaced) {
    ViewContours *contours = &reader->view->contours;
    const IniEntry *field = section_find(reader->section, "contours.field"),
                   *colour = section_find(reader->section, "contours.color");
    KeyValue levels = view_reader_get(reader, "contours");
    int log = 0;
    if (!find_field(reader, field, &contours->field) ||
        !check_axes(reader, contours->field, "contours.field") ||
        !section_choose(reader->section, "contours.scale", &log, reader->diag) ||
        (colour && !view_reader_colour(reader, colour, &contours->colour)))
        return false;
    contours->scale.log = log;
    if (levels.given ? word_is_among(span_of(levels.text), "none no") : !field) return true;
    if (levels.given && !word_is_among(span_of(levels.text), "auto yes") &&
        !read_levels(reader, levels))
        return false;
    contours->shown = field ? contours->field != VIEW_NONE : !replaced;
    if (!contours->shown) contours->level_count = 0;
    return true;
}

/* An item is NAME, which follows the value before it, or VALUE: NAME. */
static bool add_class(ViewReader *reader, ViewClasses *classes, const IniEntry *entry,
                      const char *item) {
    /* Ten colours that tell classes apart: Matplotlib's tab10. Further ones are paler. */
    static const uint32_t COLOURS[] = {0x1f77b4, 0x2ca02c, 0xff7f0e, 0xd62728, 0x9467bd,
                                       0x8c564b, 0xe377c2, 0x7f7f7f, 0xbcbd22, 0x17becf};
    char *end = NULL;
    double value = (double)strtol(item, &end, 10);
    const char *mark = end + strspn(end, " \t");
    if (end != item && (*mark == ':' || *mark == '=')) item = mark + 1;
    else value = classes->count ? classes->at[classes->count - 1].value + 1 : 0;
    Span name = span_trim(span_of(item));
    if (!span_length(name) || classes->count == VIEW_MAX_CLASSES ||
        view_settings_find_class(classes, value))
        return diag_refuse(
            reader->diag, entry->place,
            "%s names up to %d different values, as in: water, forest, or 11: water, 41: forest",
            entry->key, VIEW_MAX_CLASSES);
    uint32_t rgb = COLOURS[classes->count % 10];
    for (int i = 0; i < classes->count / 10; i++) rgb = (rgb >> 1 & 0x7f7f7f) + 0x808080;
    ViewClass *added = &classes->at[classes->count++];
    *added = (ViewClass){value, .colour = colour_of(rgb)};
    snprintf(added->name, sizeof added->name, "%.*s", (int)span_length(name), name.begin);
    return true;
}

static bool read_classes(ViewReader *reader, ViewClasses *classes, const char *key, int field) {
    const IniEntry *entry = section_find(reader->section, key);
    classes->field = field;
    if (!entry || is_word(entry->value, "none")) return true;
    char *remaining = pool_format(&reader->language.pool, "%s", entry->value);
    bool ok = remaining != NULL;
    for (const char *item; ok && (item = strsep(&remaining, ","));)
        ok = add_class(reader, classes, entry, item);
    return ok;
}

bool view_layers_read(ViewReader *reader) {
    ViewSettings *view = reader->view;
    bool replaced = false;
    bool ok =
        read_field(reader, &replaced) && read_base(reader) && read_contours(reader, replaced) &&
        read_classes(reader, &view->classes[0], "classes", replaced ? VIEW_NONE : view->field) &&
        read_classes(reader, &view->classes[1], "basemap.classes", view->base.field);
    if (replaced) view->field_scale.fixed = false; /* the range was for the omitted field */
    return ok;
}

bool view_layers_is_class(Span class_name, const char *name) {
    const char *own = class_name.begin;
    while (own < class_name.end && (*own == *name || (*own == ' ' && *name == '_'))) own++, name++;
    return own == class_name.end && !*name;
}

ViewClass *view_layers_find_class(ViewSettings *view, const char *name) {
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < view->classes[k].count; i++)
            if (view_layers_is_class(span_of(view->classes[k].at[i].name), name))
                return &view->classes[k].at[i];
    return NULL;
}
