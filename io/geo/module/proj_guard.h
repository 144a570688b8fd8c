/* proj_guard.h: keeps a stranger's definition from making PROJ open a file or a connection. */
#pragma once

#include "io/util/diag.h"

#include <proj.h>

/* A context that has PROJ's database, and opens nothing else. So no result depends on the grids
   that a machine has installed. The caller calls proj_context_destroy. */
bool proj_guard_context(PJ_CONTEXT **out, Diag *diag);

/* Refuses a definition that names a file. PROJ parses some parts, such as a PROJ string within
   WKT, in a context of its own, so the context alone is not enough. */
bool proj_guard_definition(const char *definition, Diag *diag);
