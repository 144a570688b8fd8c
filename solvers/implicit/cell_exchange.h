/* cell_exchange.h: what agents take from a field and emit into it, as an implicit solve sees it.
   The agents' planner fills it in. */
#pragma once

#include "solvers/field/field.h"

/* Uniform nodes about a group's substeps. The solve sets the two variables. */
typedef struct {
    Node least;       /* the substeps that the agents need */
    Node count, done; /* variables: the substeps of this try, and those before the present one */
} SubstepClock;

struct CellExchange {
    /* It sums the agents' rates at the field's present values. The four nodes are then the current
       cell's, per volume and time, with their derivatives by the cell's value. */
    Routine *evaluate;
    Node take, take_slope, emission, emission_slope;

    /* `reset` runs before a try. `settle` runs at the end of each substep, when the solver's array
       `direction` holds the last correction, which the field has not had yet. */
    Routine *reset, *settle;
    /* Only if agents take: `settle` gives each agent its rate, times dt, times this array's value
       in its cell, on top of what it has had since `reset`. */
    Array *share;

    /* A uniform node: 1 if the solve leaves out the sources, which are then added afterwards. */
    Node defers_sources;
};

/* The part of a field's sources that its solve holds, and that is added afterwards. */
static inline Node cell_exchange_sources(Graph *graph, const Field *field, bool deferred) {
    Node none = graph_constant(graph, 0), all = field->from_sources;
    return graph_select(graph, field->exchange ? field->exchange->defers_sources : none,
                        deferred ? all : none, deferred ? none : all);
}
