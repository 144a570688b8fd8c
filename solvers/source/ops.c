/* ops.c: defines the operations of ops.def. Compiled once for each precision. */
#include "solvers/source/ops.h"

#include "solvers/source/kernels/cell_release.h"
#include "solvers/source/kernels/trace.h"

#include "solvers/compiler/graph/op_define.h"

#include "solvers/source/ops.def"
