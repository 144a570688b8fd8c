/* spared.h: keeps the program from writing over a model's inputs. libwaft exports it for its own
   program only. */
#pragma once

#include "sim/waft.h"

/* From loading on. Refuses a path that is, or holds, a file that the run reads. */
WAFT_API WaftStatus waft_check_spared(Waft *waft, const char *path);
