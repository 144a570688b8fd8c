/* task.c: prepares and launches one kernel, or interprets it. */
#include "solvers/runtime/engine/task.h"

#include "solvers/compiler/codegen/bytecode.h"
#include "solvers/compiler/codegen/tiled_body.h"
#include "solvers/compiler/codegen/vectorise_agents.h"
#include "solvers/compiler/kernels/fault.h"
#include "solvers/compiler/kernels/reduce.h"
#include "solvers/compiler/plan/residence.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Task *task;
    const Plan *plan;
    LaunchInfo launch_info;
} Interpretation;

void task_free(Task *task) {
    program_free(&task->program);
    for (size_t i = 0; i < COUNT_OF(task->parts); i++) program_free(&task->parts[i]);
    kernel_inputs_free(&task->inputs);
    free(task->source);
    free(task->arguments);
    kernel_inputs_free(&task->temporal.inputs);
    free(task->temporal.source);
    free(task->temporal.arguments);
    free(task->temporal.single_arguments);
    free(task->swaps.at);
    free(task->host_variables.at);
    free(task->device_inputs.at);
    free(task->readers.at);
    *task = (Task){0};
}

static bool tile_for(const Backend *backend, KernelBody *body, Plan *plan, const Stage *producer,
                     const Stage *stage) {
    if (backend->dialect == DIALECT_CUDA) {
        if (!tiled_body_build_in_runs(body, plan, producer, stage)) return false;
        if (body->run.count) return true;
        kernel_body_free(body);
    }
    return tiled_body_build(body, plan, producer, stage);
}

/* Fused with the producer if that fits, else tiled alone, else plain. */
static bool choose_body(Task *task, KernelBody *body, Plan *plan, const Backend *backend,
                        const Stage *producer, bool *fused) {
    const Stage *stage = task->stage;
    const BytecodeForm bytecode = bytecode_choose(plan, stage);
    if (bytecode != BYTECODE_NONE) {
        task->tiling = tiling_for_bytecode(plan, backend, stage, bytecode == BYTECODE_BATCHES);
        return kernel_body_plain(body, plan, stage);
    }
    bool tiles = optimisations_enabled(&plan->optimisations, OPTIMISATION_TILES, true) &&
                 stage->domain->cells;
    *fused = tiles && producer && stages_can_fuse(plan, producer, stage) &&
             optimisations_enabled(&plan->optimisations, OPTIMISATION_FUSION,
                                   stages_gain_by_fusion(plan, producer));
    for (; tiles; tiles = *fused, *fused = false) {
        if (!tile_for(backend, body, plan, *fused ? producer : NULL, stage)) return false;
        if (tiling_choose(&task->tiling, plan, backend, stage, body)) return true;
        kernel_body_free(body);
    }
    return kernel_body_plain(body, plan, stage) &&
           (backend->dialect != DIALECT_C || kernel_body_vectorise_agents(body, plan, stage)) &&
           tiling_choose(&task->tiling, plan, backend, stage, body);
}

static bool append(NodeList *to, const NodeList *from) {
    bool ok = true;
    for (size_t i = 0; ok && i < from->count; i++) ok = LIST_PUSH(*to, from->at[i]);
    return ok;
}

/* Replaces the stage's effects. The loop's arrays are listed so that they count as used. */
static bool body_for_custom_loop(KernelBody *body, const CustomLoop *custom, Diag *diag) {
    body->main.count = 0;
    bool ok = LIST_PUSH(body->fill, custom->fill);
    for (size_t i = 0; ok && i < COUNT_OF(custom->arrays); i++)
        ok = LIST_PUSH(body->fill, custom->arrays[i]);
    return ok || diag_no_memory(diag);
}

static bool check_gpu_arguments(const Task *task, const Plan *plan) {
    enum { MAX_BYTES = 32764 }; /* from CUDA 12.1 on */
    const size_t bytes = arguments_size(plan, &task->inputs);
    return bytes <= MAX_BYTES ||
           diag_refuse(plan->graph->diag, NOWHERE,
                       "the stage '%s' reads %zu bytes of parameters, functions of time and "
                       "addresses of arrays, but a GPU's kernel takes at most %d; "
                       "give --backend cpu, or move parameters that never change to [define]",
                       task->stage->name, bytes, MAX_BYTES);
}

/* Afterwards body->main lists all the kernel's effects. */
static bool generate(Task *task, KernelBody *body, Plan *plan, Dialect dialect,
                     AxisTables *tables) {
    const CustomLoop *custom = task->tiling.custom_loop;
    if (custom && !body_for_custom_loop(body, custom, plan->graph->diag)) return false;
    if (!axis_tables_extract(tables, plan, &body->fill) ||
        !axis_tables_extract(tables, plan, &body->run) ||
        !axis_tables_extract(tables, plan, &body->main) ||
        (dialect == DIALECT_CUDA && task->tiling.tiles_cells &&
         !kernel_body_add_prefetch(body, plan)) ||
        (dialect == DIALECT_C && task->tiling.tiles_cells &&
         !(kernel_body_add_streaming(body, plan) && kernel_body_defer_reductions(body, plan))))
        return false;
    task->source = generate_source(plan, task->stage, body, &task->tiling, dialect, &task->inputs);
    if (!task->source) return false;
    tiling_reserve_slots(&task->tiling, task->inputs.bytecode_slots);
    if (dialect == DIALECT_CUDA && !task->tiling.is_persistent && !check_gpu_arguments(task, plan))
        return false;

    task->arguments = calloc(1, arguments_size(plan, &task->inputs));
    return (task->arguments && append(&body->main, &body->fill) &&
            append(&body->main, &body->preload) && append(&body->main, &body->stream)) ||
           diag_no_memory(plan->graph->diag);
}

static bool list_states(Task *task, const Program *program, Diag *diag) {
    for (size_t k = program->uniform_count; k < program->instructions.count; k++) {
        const OpState *state = program->instructions.at[k].op->state;
        if (state && !kernel_inputs_use_state(&task->inputs, state)) return diag_no_memory(diag);
    }
    return true;
}

static bool prepare_reference(Task *task, const Graph *graph) {
    const NodeList *parts[] = {&task->stage->next, &task->stage->each, &task->stage->iteration,
                               &task->stage->effects};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = program_build(&task->parts[i], graph, parts[i]->at, parts[i]->count) &&
             list_states(task, &task->parts[i], graph->diag);
    return ok;
}

static bool list_device_inputs(Task *task, const Plan *plan) {
    task->loaded_count = arguments_loaded(plan, task->stage, &task->inputs);
    for (InputType type = INPUT_WIDE; type <= INPUT_REAL; type++)
        for (size_t i = 0; i < task->inputs.uniforms[type].count; i++) {
            const Node input = task->inputs.uniforms[type].at[i];
            if (residence_of(plan, input) != ON_HOST && !LIST_PUSH(task->device_inputs, input))
                return diag_no_memory(plan->graph->diag);
        }
    return true;
}

bool task_prepare(Task *out, Plan *plan, const Backend *backend, AxisTables *tables,
                  const Stage *producer, Stage *stage, bool is_persistent, bool *fused) {
    *out = (Task){.stage = stage, .evaluator = NO_TASK};
    if (is_persistent) out->tiling = tiling_for_persistent(backend);
    out->tiling.is_bytecode = is_persistent && bytecode_choose(plan, stage) != BYTECODE_NONE;
    KernelBody body = {0};
    bool ok =
        (is_persistent ? kernel_body_plain(&body, plan, stage)
                       : choose_body(out, &body, plan, backend, producer, fused)) &&
        (backend->dialect == DIALECT_NONE ? prepare_reference(out, plan->graph)
                                          : generate(out, &body, plan, backend->dialect, tables)) &&
        ((append(&body.main, &stage->next) && append(&body.main, &stage->each) &&
          append(&body.main, &stage->iteration)) ||
         diag_no_memory(plan->graph->diag)) &&
        program_build(&out->program, plan->graph, body.main.at, body.main.count);
    kernel_body_free(&body);
    out->producer = *fused ? producer : NULL;
    for (size_t i = 0; ok && i < plan->arrays.count; i++)
        if (program_has(&out->program, plan->graph, plan->arrays.at[i]->next))
            ok = LIST_PUSH(out->swaps, plan->arrays.at[i]) || diag_no_memory(plan->graph->diag);
    for (size_t i = 0; ok && i < plan->host_variables.count; i++)
        if (program_has(&out->program, plan->graph, plan->host_variables.at[i].variable))
            ok = LIST_PUSH(out->host_variables, plan->host_variables.at[i]) ||
                 diag_no_memory(plan->graph->diag);
    return ok && list_device_inputs(out, plan);
}

static size_t state_words(const OpState *state, const Plan *plan) {
    return (state->bytes(plan) + sizeof(Value) - 1) / sizeof(Value);
}

/* The interpreter's scratch memory holds, in this order: the programs' values, the iteration's
   variables, the sums, the maxima, the per-item reductions, the table of states, and the states. */
static size_t reference_bytes(const Task *task, const Plan *plan) {
    size_t words =
        (size_t)task->stage->iteration_variables + task->stage->sums + task->stage->maxima;
    for (size_t i = 0; i < COUNT_OF(task->parts); i++) words += task->parts[i].nodes.count;
    for (size_t i = 0; i < task->inputs.states.count; i++)
        words += state_words(task->inputs.states.at[i].state, plan);
    return sizeof(Value) * words + sizeof(ItemReduction) * task->stage->item_reductions +
           sizeof(OpStateSlot) * task->inputs.states.count;
}

/* The interpreter takes no fast path, so all nodes can share a state that is declared per node. */
static OpStates place_states(const Task *task, const Plan *plan, OpStateSlot *slots) {
    Value *memory = (Value *)(slots + task->inputs.states.count);
    for (size_t i = 0; i < task->inputs.states.count; i++) {
        slots[i] = (OpStateSlot){task->inputs.states.at[i].state, memory};
        memory += state_words(slots[i].declaration, plan);
    }
    return slots;
}

static void zero_states(const Task *task, const Plan *plan, OpStates states) {
    for (size_t i = 0; i < task->inputs.states.count; i++) {
        const OpState *state = states[i].declaration;
        if (state->is_zeroed) memset(states[i].memory, 0, state->bytes(plan));
    }
}

typedef struct {
    const Program *program;
    Value *values;
} IterationBody;

static void interpret_iteration(void *item) {
    Item *at = item;
    const IterationBody *body = at->iteration.interpreter;
    while (at->iteration.variables[0] != 0)
        program_run(body->program, PRECISION_DOUBLE, at, body->values);
}

/* Mirrors run_items in solvers/compiler/loops/item_loop.h. */
void task_interpret(const void *arguments, int64_t block, void *scratch) {
    enum { NEXT, EACH, ITERATION, MAIN };
    const Interpretation *job = arguments;
    const Stage *stage = job->task->stage;
    const Program *parts = job->task->parts;
    Precision precision = job->plan->precision;
    Value *values[MAIN + 2] = {scratch};
    for (int part = NEXT; part <= MAIN; part++) {
        program_load(&parts[part], job->plan->graph, values[part]);
        values[part + 1] = values[part] + parts[part].nodes.count;
    }
    Candidates batch[BATCH_CAPACITY];
    const IterationBody iteration = {&parts[ITERATION], values[ITERATION]};
    Item at = {.sums = (i64 *)(values[MAIN + 1] + stage->iteration_variables),
               .loop.batch = batch,
               .iteration = {.variables = (double *)values[MAIN + 1],
                             .interpret = interpret_iteration,
                             .interpreter = &iteration}};
    at.maxima = (u64 *)(at.sums + stage->sums);
    at.loop.reductions = (ItemReduction *)(at.maxima + stage->maxima);
    at.states = place_states(job->task, job->plan,
                             (OpStateSlot *)(at.loop.reductions + stage->item_reductions));
    item_start(&at, &job->plan->shape, &job->launch_info);
    reduce_clear(&at, stage->sums, stage->maxima);
    int64_t size = job->task->tiling.tile[0];
    for (int64_t index = block * size; index < (block + 1) * size && index < job->launch_info.items;
         index++) {
        if (!item_enter(&at, &job->launch_info, stage->domain->cells, index)) continue;
        inner_loop_start(&at.loop, stage->item_reductions);
        zero_states(job->task, job->plan, at.states);
        if (stage->next.count)
            RUN_INNER_LOOP(at.loop, program_run(&parts[NEXT], precision, &at, values[NEXT]),
                           program_run(&parts[EACH], precision, &at, values[EACH]));
        program_run(&parts[MAIN], precision, &at, values[MAIN]);
        fault_report(&job->launch_info, at.failed, at.index);
    }
    reduce_flush(&at, job->launch_info.totals, stage->sums, stage->maxima);
}

void task_swap(const Task *task, Graph *graph) {
    for (size_t i = 0; i < task->swaps.count; i++) {
        const Array *array = task->swaps.at[i];
        Value old = graph_node(graph, array->now)->value;
        graph_set(graph, array->now, graph_node(graph, array->next)->value);
        graph_set(graph, array->next, old);
    }
}

static void launch(const Task *task, Plan *plan, Backend *backend, Launch launch) {
    launch.blocks = task->tiling.blocks;
    launch.threads = task->tiling.threads;
    launch.carveout_bytes = task->tiling.carveout_bytes;
    launch.programmatic = task->tiling.starts_early;
    backend->table->launch(backend, task->kernel, &launch);
    task_swap(task, plan->graph);
}

void task_launch_packed(const Task *task, Plan *plan, Backend *backend) {
    launch(task, plan, backend,
           (Launch){.scratch_bytes = task->tiling.scratch_bytes,
                    task->arguments,
                    arguments_size(plan, &task->inputs)});
}

void task_launch(Task *task, Plan *plan, Backend *backend, const LaunchInfo *launch_info) {
    program_refresh(&task->program, plan->graph);
    if (task->source) {
        arguments_pack(task->arguments, plan, &task->inputs, launch_info);
        task_launch_packed(task, plan, backend);
    } else
        launch(task, plan, backend,
               (Launch){.scratch_bytes = reference_bytes(task, plan),
                        &(Interpretation){task, plan, *launch_info},
                        sizeof(Interpretation)});
}

void task_write_entry(const Task *task, Plan *plan, const LaunchInfo *launch_info,
                      void *arguments) {
    program_refresh(&task->program, plan->graph);
    arguments_pack(arguments, plan, &task->inputs, launch_info);
    task_swap(task, plan->graph);
}
