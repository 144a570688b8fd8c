/* view_overrides.h: overrides keys of a scenario's [view], for the pictures of one command or
   call. */
#pragma once

#include "sim/scene/view_section.h"

/* `assignment` is "view.KEY=VALUE", as for --set. */
bool view_overrides_assign(Ini *scenario, const char *assignment, Diag *diag);

/* Sets view.field. If [view] names a different field, its range, scale, classes and
   contours are removed, since they were chosen for that field. `origin` names the source in
   messages. */
bool view_overrides_set_field(Ini *scenario, const char *field, const char *origin, Diag *diag);

/* Checks [view] as it now stands, and reads the view settings from it. */
bool view_overrides_read(ViewSettings *out, const Catalogue *catalogue, Ini *scenario, Diag *diag);
