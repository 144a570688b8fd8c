/* view_agents.h: reads the keys of [view] that concern agents: their kinds, sizes and tracks. */
#pragma once

#include "sim/scene/view_reader.h"

bool view_agents_read(ViewReader *reader);

/* Reads color.NAME, where NAME must be a kind. */
bool view_agents_read_colour(ViewReader *reader, const IniEntry *entry, const char *name);
