/* distortion_check.c: finds the fields that move, and words the refusal. */
#include "solvers/step/distortion_check.h"

#include "solvers/advection/displacement.h"
#include "solvers/grid/earth.h"
#include "solvers/grid/lonlat.h"

#include <math.h>

static bool moves_horizontally(ModelBuilder *builder, const Field *field) {
    Scope scope = displacement_scope(builder, WHOLE_STEP);
    int advected = displacement_axes(builder, field);
    for (int axis = 0; axis < 2 && axis < builder->grid.axes; axis++)
        if (advected & 1 << axis ||
            (field->diffusion[axis].given &&
             !graph_is(builder->graph, formula_lower(&field->diffusion[axis], &scope), 0)))
            return true;
    return false;
}

static const char *advice_for(ModelBuilder *builder) {
    const GridExtent *extent = &builder->grid.extent;
    return pool_format(builder->pool, "%s, such as `crs = +proj=laea +lon_0=%.0f +lat_0=%.0f`",
                       lonlat_is_coupled(&builder->grid) ? "choose a crs that suits this place"
                                                         : "use `crs` instead of `lonlat`",
                       remainder(extent->central_lon, 360),
                       fmax(-90, fmin((extent->low[1] + extent->high[1]) / 2, 90)));
}

/* A stored run's keys cannot be corrected, so it may go on. */
static bool refuse_if_new(ModelBuilder *builder, const Field *field) {
    const GridExtent *extent = &builder->grid.extent;
    const char *advice = advice_for(builder),
               *cause = isinf(extent->size_error)
                            ? "some cells are past a pole, or off the map"
                            : pool_format(builder->pool,
                                          "the true sizes of cells are off by up to %.3g%%",
                                          100 * extent->size_error);
    return advice && cause &&
           builder_refuse_if_new(builder, extent->place,
                                 "'%s' moves, but %s, and a field that moves allows %.0f%%; %s",
                                 field->cell_array.name, cause, 100 * MAX_SIZE_ERROR, advice);
}

bool distortion_check(ModelBuilder *builder) {
    if (builder->grid.extent.size_error <= MAX_SIZE_ERROR) return true;
    for (size_t i = 0; i < builder->fields.count; i++)
        if (moves_horizontally(builder, builder->fields.at[i]))
            return plan_ok(&builder->plan) && refuse_if_new(builder, builder->fields.at[i]);
    return plan_ok(&builder->plan);
}
