/* ops.c: defines the operations of ops.def. Compiled once for each precision. */
#include "solvers/statistics/ops.h"

#include "solvers/statistics/kernels/percentile.h"
#include "solvers/statistics/kernels/points.h"
#include "solvers/statistics/kernels/running_sum.h"

#include "solvers/compiler/graph/op_define.h"

#include "solvers/statistics/ops.def"
