/* ops.h: declares the operations of ops.def. */
#pragma once

#include "solvers/compiler/graph/op_declare.h"
#include "solvers/compiler/plan/ops.h"

#include "solvers/statistics/ops.def"
