/* ops.c: defines the operations of ops.def. Compiled once for each precision. */
#include "solvers/kernels/advect_solids.h"
#include "solvers/kernels/diffuse.h"
#include "solvers/kernels/draw.h"
#include "solvers/kernels/fault.h"
#include "solvers/kernels/gather.h"
#include "solvers/kernels/lane.h"
#include "solvers/kernels/level.h"
#include "solvers/kernels/slab.h"
#include "solvers/kernels/span_tally.h"
#include "solvers/kernels/sweep_run.h"
#include "solvers/kernels/tally.h"

#include "solvers/expr/op_define.h"

#include "solvers/ops.def"
