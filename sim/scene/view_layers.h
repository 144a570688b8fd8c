/* view_layers.h: reads the keys of [view] that concern fields: the one in colour, its base map, its
   contours and its classes. */
#pragma once

#include "io/text/span.h"
#include "sim/scene/view_reader.h"

bool view_layers_read(ViewReader *reader);

/* The class that color.NAME means, or NULL. */
ViewClass *view_layers_find_class(ViewSettings *view, const char *name);

/* Whether color.NAME means the class with this name. An underscore stands for a blank. */
bool view_layers_is_class(Span class_name, const char *name);
