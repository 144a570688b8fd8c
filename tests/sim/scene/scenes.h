/* scenes.h: a sample catalogue for tests, and view settings from the text of a [view]. */
#pragma once

#include "sim/scene/scene.h"
#include "sim/scene/view_section.h"
#include "tests/support/test.h"

#include <stdio.h>

/* Cells are 2 wide, 1 deep and 0.5 high. */
static inline Catalogue sample_catalogue(int nx, int ny, int nz) {
    static CatalogueField fields[] = {{"fog"}, {"smoke", "g m-3", "a rather long name for smoke"}};
    static const char *states[] = {"age"}, *metrics[] = {"a", "a_value_with_a_long_name", "c", "d"};
    static CatalogueKind kinds[] = {{"ant", states, .state_count = 1}, {"bee"}};
    return (Catalogue){"here/s.nc",
                       1 + (ny > 1 || nz > 1) + (nz > 1),
                       {nx, ny, nz},
                       {0},
                       {2, 1, 0.5},
                       fields,
                       kinds,
                       metrics,
                       .field_count = 2,
                       .kind_count = 2,
                       .metric_count = 4};
}

static inline ViewSettings parse_view(const Catalogue *catalogue, const char *keys) {
    char text[1024];
    Ini ini;
    Diag diag;
    ViewSettings view;
    snprintf(text, sizeof text, "[view]\n%s\n", keys);
    assert_ok(ini_parse(&ini, "s.ini", text, strlen(text), &diag), diag);
    IniSection *keys_read = ini_find_section(&ini, "view", NULL);
    assert_ok(section_check(keys_read, &VIEW_SECTION, &diag), diag);
    Section section = section_view(&ini, keys_read, &VIEW_SECTION);
    assert_ok(view_section_read(&view, catalogue, &section, &diag), diag);
    ini_free(&ini);
    return view;
}
