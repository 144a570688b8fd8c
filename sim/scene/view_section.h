/* view_section.h: reads a scenario's [view] section into view settings. */
#pragma once

#include "io/ini/keys.h"
#include "sim/scene/view_settings.h"

extern const SectionKind VIEW_SECTION;

/* Whether a key that takes a field has this name as its value. */
bool view_section_names_field(const Section *section, const char *name);

/* Whether color.NAME means one of the classes in this value of `classes`. */
bool view_section_lists_class(const char *classes, const char *name);

/* The section's keys must already have passed section_check. The scenario need not have it. */
bool view_section_read(ViewSettings *out, const Catalogue *catalogue, const Section *section,
                       Diag *diag);
