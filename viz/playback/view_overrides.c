/* view_overrides.c: edits the parsed section in place. */
#include "viz/playback/view_overrides.h"

#include "io/text/word.h"

#include <stdio.h>
#include <string.h>

static IniSection *find_view(const Ini *scenario) {
    return ini_find_section(scenario, VIEW_SECTION.name, NULL);
}

static bool set_key(Ini *scenario, Span key, const char *value, const char *origin, Diag *diag) {
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)span_length(key), key.begin);
    key_match(&VIEW_SECTION, name);
    section_remove(find_view(scenario), &VIEW_SECTION, name);
    return key_add(scenario, &VIEW_SECTION, NULL, name, value, origin, diag);
}

bool view_overrides_assign(Ini *scenario, const char *assignment, Diag *diag) {
    char origin[256];
    snprintf(origin, sizeof origin, "--set %s", assignment);
    const char *equals = strchrnul(assignment, '='), *dot = strchrnul(assignment, '.');
    if (!*equals || dot > equals ||
        !word_is_among(span_trim((Span){assignment, dot}), VIEW_SECTION.name))
        return diag_refuse(diag, (Place){origin, 0},
                           "a picture takes only keys of [view]: write view.KEY=VALUE");
    return set_key(scenario, span_trim((Span){dot + 1, equals}), equals + 1, origin, diag);
}

/* Their colours go with them. */
static void remove_classes(IniSection *view) {
    const char *classes = ini_find_value(view, "classes");
    for (size_t i = view->entries.count; classes && i-- > 0;) {
        const char *key = view->entries.at[i].key;
        if (strncasecmp(key, "color.", strlen("color.")) == 0 &&
            view_section_lists_class(classes, key + strlen("color.")))
            ini_remove(view, i);
    }
    section_remove(view, &VIEW_SECTION, "classes");
}

bool view_overrides_set_field(Ini *scenario, const char *field, const char *origin, Diag *diag) {
    IniSection *view = find_view(scenario);
    const char *named = ini_find_value(view, "field");
    if (named && strcmp(named, field) != 0) {
        section_remove(view, &VIEW_SECTION, "range");
        section_remove(view, &VIEW_SECTION, "scale");
        remove_classes(view);
        if (!ini_find_value(view, "contours.field"))
            section_remove(view, &VIEW_SECTION, "contours");
    }
    return set_key(scenario, span_of("field"), field, origin, diag);
}

bool view_overrides_read(ViewSettings *out, const Catalogue *catalogue, Ini *scenario, Diag *diag) {
    IniSection *view = find_view(scenario);
    if (view && !section_check(view, &VIEW_SECTION, diag)) return false;
    Section section = section_view(scenario, view, &VIEW_SECTION);
    return view_section_read(out, catalogue, &section, diag);
}
