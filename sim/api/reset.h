/* reset.h: the parts of a reset that other calls of the API carry out. */
#pragma once

#include "sim/api/handle.h"

void reset_point_free(ResetPoint *point);

/* Refuses an option that a handle keeps when it is reset. */
bool reset_note_option(ResetPoint *point, const char *name, Diag *diag);

/* After a reset and a load: makes sure that the run will replace no earlier one's output. */
bool reset_choose_outputs(Waft *waft);
