/* ops.h: declares the operations of ops.def, and what they refer to. */
#pragma once

#include "solvers/compiler/plan/ops.h"

#include "solvers/compiler/graph/op_declare.h"

#include "solvers/source/ops.def"

/* Defined in laying.c. */
FootprintFunction footprint_trace, footprint_cell_release;
extern const OpState TRACE;
