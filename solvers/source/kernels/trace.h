/* trace.h: lays one release along the wind, as an inner loop that takes one velocity at a time.

   What is released at some time belongs where the wind has taken it by the time at which the gains
   are added: the end of the step, or at order 2 its middle. So the release lies along a streamline,
   which the midpoint method follows in substeps of half a cell.

   At order 2, the second half of the step's release belongs upwind, from where the second half of
   the advection brings it back. If the grid ends there, or a solid is in the way, it is traced
   downwind to the end of the step instead, and becomes a late gain. */
#pragma once

#include "solvers/compiler/kernels/entry.h"
#include "solvers/source/kernels/gain_rows.h"
#include "solvers/source/kernels/parcel.h"

enum { MAX_EVALUATIONS = 1 << 22 }; /* bounds the time that an absurd wind can take */

/* A parcel's probe, and the quadrature of the wind round it, reach this far from its cell. */
enum { TRACE_MARGIN = 2 };

typedef struct {
    Surroundings around;
    GainRows rows;
    int pass;
    int is_centred; /* the gains are added in the middle of the advection */
    /* Each rank traces what is within `range` cells of its slab along `axis`, and keeps what lands
       in the slab. */
    int axis, range;
} TraceContext;

KERNEL_FN TraceContext trace_context(const Item *at, const void *solid, int has_solids,
                                     int open_faces, void *table, void *exponents, void *words,
                                     i64 count, int pass, int is_centred, int axis, int range) {
    TraceContext context = {{at->shape, has_solids ? solid : 0, open_faces},
                            {(u32 *)table, exponents, words, count},
                            pass,
                            is_centred,
                            axis,
                            range};
    return context;
}

KERNEL_FN int cells_from_slab(const TraceContext *context, const int *cell) {
    int along = context->axis == 0 ? cell[0] : context->axis == 1 ? cell[1] : cell[2];
    const Shape *shape = context->around.shape;
    return is_decomposed(shape) ? cells_from_owned(shape, context->axis, along) : 0;
}

KERNEL_FN void leg_start(Trace *trace, int kind, double from, double to, double gain) {
    const i32 *cell = trace->release.cell;
    Leg leg = {kind, from, to, gain, 0, 0, 0, 0, {{cell[0], cell[1], cell[2]}, {0, 0, 0}}};
    trace->leg = leg;
    trace->probe = leg.parcel;
    trace->duration = 0;
}

/* The probe is left in the slab, since the stage checks that what it reads is within the halo. */
KERNEL_FN void trace_stop(Trace *trace, const Shape *shape) {
    trace->leg.kind = LEG_NONE;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        trace->probe.cell[axis] = owned_first_global(shape, axis);
        trace->probe.offset[axis] = 0;
    }
}

KERNEL_FN double upwind_gain(const Trace *trace) {
    if (trace->youngest >= 0) return 0;
    if (trace->oldest <= 0) return trace->release.gain;
    return trace->release.gain * (trace->youngest / (trace->youngest - trace->oldest));
}

KERNEL_FN void leg_finish(Trace *trace, const Shape *shape) {
    if (trace->leg.kind == LEG_DOWNWIND && trace->youngest < 0)
        leg_start(trace, LEG_UPWIND, max_f64(-trace->oldest, 0), -trace->youngest,
                  upwind_gain(trace));
    else trace_stop(trace, shape);
}

/* Sharing a parcel among cells spreads it in proportion to its displacement, which would be an
   error of first order. Under a Courant number of 1 no gaps can open, so at order 2 the ages are
   then drawn towards their mean. */
KERNEL_FN void trace_find_ages(Trace *trace, int is_centred, double courant) {
    const Release *release = &trace->release;
    double now = is_centred ? 0.5 : 1, spread = is_centred ? min_f64(courant, 1) : 1;
    double mean = (1 - spread) * (now - release->mean_time);
    trace->youngest = mean + spread * (now - release->end);
    trace->oldest = mean + spread * (now - release->begin);
    leg_start(trace, LEG_DOWNWIND, max_f64(trace->youngest, 0), max_f64(trace->oldest, 0),
              release->gain - upwind_gain(trace));
}

KERNEL_FN void parcel_deposit(Trace *trace, const TraceContext *context, Surroundings around,
                              const Parcel *parcel, double gain) {
    const Shape *shape = around.shape;
    int straddled = parcel_straddled_axes(parcel);
    KEEP_ROLLED
    for (int corner = 0; corner <= straddled; corner++) {
        if (corner & ~straddled) continue;
        double part = gain * parcel_overlap(parcel, corner);
        int cell[3];
        if (part == 0) continue;
        if (!parcel_corner_cell(around, parcel, corner, cell)) trace->lost += part;
        else if (!cells_from_slab(context, cell)) {
            UNROLL
            for (int axis = 0; axis < 3; axis++) cell[axis] = local_cell(shape, axis, cell[axis]);
            gain_deposit(shape, context->rows, context->pass, cell, trace->leg.kind == LEG_LATE,
                         (real)part);
        }
    }
}

/* Lays the part of the leg's gain that belongs before the age `until`. */
KERNEL_FN void leg_deposit(Trace *trace, const TraceContext *context, Surroundings around,
                           const double *velocity, double until) {
    Leg *leg = &trace->leg;
    if (until < leg->to && until <= leg->from) return;
    double laid = until < leg->to ? (until - leg->from) / (leg->to - leg->from) : 1;
    double begin = max_f64(leg->age, leg->from), gain = leg->gain * (laid - leg->laid) / 2;
    KEEP_ROLLED
    for (int point = -1; point <= 1; point += 2) {
        double age = begin + (until - begin) * (0.5 + point * GAUSS_OFFSET);
        Move move = parcel_move(around, leg->parcel, velocity, age - leg->age);
        parcel_deposit(trace, context, around, &move.parcel, gain);
    }
    leg->laid = laid;
}

/* Takes a substep, with the velocity at its midpoint. */
KERNEL_FN void leg_advance(Trace *trace, const TraceContext *context, Surroundings around,
                           const double *velocity, double duration) {
    const double max_obstructed = 0.1; /* in cells; less leaves no visible gap in a plume */
    Leg *leg = &trace->leg;
    Move move = parcel_move(around, leg->parcel, velocity, duration);
    leg->obstructed += move.obstructed;
    if (leg->kind == LEG_UPWIND && leg->obstructed > max_obstructed) {
        leg_start(trace, LEG_LATE, max_f64(0.5 - leg->to, 0),
                  max_f64(0.5 - max_f64(leg->age, leg->from), 0), leg->gain * (1 - leg->laid));
        return;
    }
    double until = duration < leg->to - leg->age ? leg->age + duration : leg->to;
    leg_deposit(trace, context, around, velocity, until);
    leg->age = until;
    leg->parcel = trace->probe = move.parcel;
    leg->travelled += context->axis == 0   ? move.crossed[0]
                      : context->axis == 1 ? move.crossed[1]
                                           : move.crossed[2];
    trace->lowest = min_int(trace->lowest, leg->travelled);
    trace->highest = max_int(trace->highest, leg->travelled);
    trace->duration = 0;
    if (move.has_left) trace->lost += leg->gain * (1 - leg->laid);
    if (cells_from_slab(context, leg->parcel.cell) > context->range)
        trace_stop(trace, around.shape);
    else if (move.has_left || until >= leg->to) leg_finish(trace, around.shape);
}

/* The velocity is in cells per step. Another stage reports one that is not finite. */
KERNEL_FN void trace_take_velocity(Trace *trace, const TraceContext *context, double u, double v,
                                   double w) {
    double velocity[3] = {u, v, w}, speed = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (!finite_f64(velocity[axis])) velocity[axis] = 0;
        if (trace->leg.kind == LEG_UPWIND) velocity[axis] = -velocity[axis];
        speed = max_f64(speed, abs_f64(velocity[axis]));
    }
    if (!trace->evaluations++) trace_find_ages(trace, context->is_centred, speed);
    const Leg *leg = &trace->leg;
    Surroundings around = context->around;
    if (leg->kind == LEG_UPWIND) around.open_faces = 0;
    /* The velocity at the midpoint may be greater than the one that set the substep. */
    int at_midpoint = trace->duration > 0;
    double duration = at_midpoint ? trace->duration : leg->to - leg->age,
           max_cells = at_midpoint ? 0.75 : 0.5;
    if (duration * speed > max_cells) duration = max_cells / speed;
    if (at_midpoint || duration * speed == 0) {
        leg_advance(trace, context, around, velocity, duration);
        return;
    }
    trace->duration = duration;
    trace->probe = parcel_move(around, leg->parcel, velocity, duration / 2).parcel;
}

KERNEL_FN void trace_next(Item *at, Trace *trace, const void *releases, i64 count,
                          TraceContext context, double u, double v, double w) {
    if (at->loop.state == LOOP_LOAD_BATCH) {
        at->finished = at->index >= count;
        if (!at->finished) trace->release = ((const Release *)releases)[at->index];
        leg_start(trace, LEG_DOWNWIND, 0, 0, 0);
        if (at->finished || cells_from_slab(&context, trace->release.cell) > context.range)
            trace_stop(trace, at->shape);
        return;
    }
    if (trace->leg.kind != LEG_NONE) trace_take_velocity(trace, &context, u, v, w);
    if (trace->evaluations == MAX_EVALUATIONS) trace_stop(trace, at->shape);
    if (trace->leg.kind == LEG_NONE) at->loop.state = LOOP_END_BATCH;
}

KERNEL_FN double trace_probe(const Item *at, const Trace *trace, int axis) {
    return parcel_position(at->shape, &trace->probe, axis);
}

KERNEL_FN int trace_is_complete(const Trace *trace) { return trace->evaluations < MAX_EVALUATIONS; }

/* The reach with which every rank that the release gives to has traced it from its start. */
KERNEL_FN int trace_reach(const Trace *trace) {
    return trace->highest - trace->lowest + 1 + TRACE_MARGIN;
}

/* Only the rank that owns the release's cell counts what is lost. */
KERNEL_FN double trace_lost(const Item *at, const Trace *trace, int axis) {
    return cells_from_owned(at->shape, axis, trace->release.cell[axis]) ? 0 : trace->lost;
}
