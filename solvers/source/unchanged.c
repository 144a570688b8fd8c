/* unchanged.c: hashes the releases, and the uniform values that the wind's kernel is given. */
#include "solvers/source/unchanged.h"

#include "io/util/hash.h"
#include "solvers/compiler/graph/print.h"

static bool changes(const Graph *graph, Node node) {
    return graph_is_uniform(graph, node) && graph_varies(graph, node) & VARIES_TIME;
}

/* It is called again when a parameter has changed. */
static bool forget(void *data, Engine *engine, Diag *diag) {
    (void)engine, (void)diag;
    ((LaidInputs *)data)->hash = 0;
    return true;
}

bool laid_inputs_plan(LaidInputs *laid, Laying *laying) {
    ModelBuilder *builder = laying->builder;
    Graph *graph = builder->graph;
    Program program;
    if (!program_build(&program, graph, laying->velocity, COUNT_OF(laying->velocity)))
        return diag_no_memory(builder->diag);
    Node *uniforms =
        POOL_NEW(builder->pool, Node, program.slots.count + COUNT_OF(laying->velocity));
    size_t count = 0;
    bool reads_state = false;
    for (int axis = 0; uniforms && axis < 3; axis++)
        if (changes(graph, laying->velocity[axis])) uniforms[count++] = laying->velocity[axis];
    for (size_t k = program.uniform_count; uniforms && k < program.nodes.count; k++)
        for (int i = 0; i < graph_node(graph, program.nodes.at[k])->count; i++) {
            Node argument = graph_arguments(graph, program.nodes.at[k])[i];
            if (!changes(graph, argument)) continue;
            uniforms[count++] = argument;
            reads_state |= op_argument_type(program.instructions.at[k].op, i) == 'P';
        }
    program_free(&program);
    if (reads_state) return true;
    laid->uniforms = (NodeList){uniforms, .count = count};
    laying->is_due = graph_variable(graph, VARIES_TIME, 1);
    plan_call(&builder->plan, builder->prepare, forget, laid);
    return plan_ok(&builder->plan);
}

bool laid_inputs_differ(LaidInputs *laid, const Laying *laying, const Release *releases,
                        size_t count) {
    Graph *graph = laying->builder->graph;
    Program program;
    if (!laying->is_due) return true;
    const uint64_t before = laid->hash;
    laid->hash = 0;
    if (program_build(&program, graph, laid->uniforms.at, laid->uniforms.count)) {
        program_refresh(&program, graph);
        program_free(&program);
        uint64_t hash = graph_hash_values(graph, laid->uniforms.at, laid->uniforms.count);
        for (const Release *release = releases; release < releases + count; release++) {
            const double numbers[] = {release->cell[0], release->cell[1], release->cell[2],
                                      release->begin,   release->end,     release->mean_time,
                                      release->gain};
            for (size_t i = 0; i < COUNT_OF(numbers); i++) hash = hash_number(hash, numbers[i]);
        }
        laid->hash = hash;
    }
    const bool differs = !laid->hash || laid->hash != before;
    graph_set(graph, laying->is_due, (Value){.number = differs});
    return differs;
}
