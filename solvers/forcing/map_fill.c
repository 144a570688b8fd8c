/* map_fill.c: runs the formula on the host, with the coordinates as variables. */
#include "solvers/forcing/map_fill.h"

/* Safe on the reader's thread: it reads only the graph's operations, which are final by then, and
   its private values. */
static double fill_at(void *data, const double coordinates[3]) {
    FillFormula *fill = data;
    for (int axis = 0; axis < 3; axis++)
        if (fill->coordinate_slots[axis] >= 0)
            fill->values[fill->coordinate_slots[axis]].number = coordinates[axis];
    program_run_uniform(&fill->program, fill->values);
    return fill->values[fill->result_slot].number;
}

bool map_fill_read(GriddedFill *out, FillFormula *fill, ModelBuilder *builder,
                   const Section *section, const char *key) {
    Graph *graph = builder->graph;
    Formula formula;
    if (!formula_read(&formula, &builder->language, section, key)) return false;
    if (!formula.given) return true;
    Node coordinates[3];
    EvalPoint point = {.absolute = true};
    for (int axis = 0; axis < 3; axis++) {
        coordinates[axis] = graph_variable(graph, VARIES_PARAMETER, 0);
        point.position[axis] = position_of_coordinate(builder, axis, coordinates[axis]);
    }
    Node node =
        formula_lower(&formula, &(Scope){&builder->language, ALLOW_POSITION, .point = &point});
    if (!node || !program_build(&fill->program, graph, &node, 1)) return false;
    fill->values = POOL_NEW(builder->pool, Value, fill->program.nodes.count);
    if (!fill->values) return false;
    program_load(&fill->program, graph, fill->values);
    program_mark_dependence(&fill->program, graph);
    fill->result_slot = program_slot(&fill->program, graph, node);
    for (int axis = 0; axis < 3; axis++)
        fill->coordinate_slots[axis] = program_has(&fill->program, graph, coordinates[axis])
                                           ? program_slot(&fill->program, graph, coordinates[axis])
                                           : -1;
    *out = (GriddedFill){fill_at, fill};
    return true;
}

void map_fill_free(FillFormula *fill) { program_free(&fill->program); }
