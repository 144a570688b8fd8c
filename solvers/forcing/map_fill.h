/* map_fill.h: a map's `missing` or `outside`, as a function of any coordinates. The file's reader
   may call it from its own thread. */
#pragma once

#include "io/input/variable/request.h"
#include "solvers/grid/eval_point.h"

/* A zeroed FillFormula is safe to free. */
typedef struct {
    Program program;
    Value *values;
    int coordinate_slots[3], result_slot; /* a slot is -1 if the formula lacks that coordinate */
} FillFormula;

/* Leaves *out as it is if the key is absent. Otherwise it borrows `fill`. */
bool map_fill_read(GriddedFill *out, FillFormula *fill, ModelBuilder *builder,
                   const Section *section, const char *key);
void map_fill_free(FillFormula *fill);
