/* run.c: executes routines, and takes steps. */
#include "solvers/runtime/engine/engine.h"
#include "solvers/runtime/engine/engine_internal.h"
#include "solvers/runtime/engine/uniform_values.h"
#include "solvers/runtime/memory/arena.h"

enum { MAX_REPEATS = 100000000 };

int engine_batch_steps(const Engine *engine) {
    int steps = 1;
    for (size_t i = 0; i < engine->schedule.tasks.count; i++) {
        const TemporalKernel *temporal = &engine->schedule.tasks.at[i].temporal;
        if (temporal->source) steps = max_int(steps, temporal->tiling.levels);
    }
    return steps;
}

/* A sort costs about as much as a step. A plan with early checks may have births. Newborn agents
   take any free slot, and that loss of locality costs a GPU more. */
static int steps_between_sorts(const Plan *plan) {
    return plan->on_gpu && plan->has_early_checks ? 16 : 32;
}

int engine_cost_period(const Engine *engine) {
    return engine->next_sort == INT64_MAX ? engine_batch_steps(engine)
                                          : steps_between_sorts(engine->plan);
}

static bool uniforms_are_unchanged(Task *task, Graph *graph) {
    const u64 before = task->stage->uniforms_hash;
    program_refresh(&task->program, graph);
    task->stage->uniforms_hash =
        graph_hash_values(graph, task->program.nodes.at, task->program.uniform_count);
    return task->stage->uniforms_hash == before;
}

static bool run_task(Engine *engine, Task *task, Diag *diag) {
    if (!domain_count(task->stage->domain) && !task->stage->reductions.count) return true;
    if (task->stage->skip_if_unchanged) {
        if (task->device_inputs.count && !engine_wait(engine, diag)) return false;
        if (uniforms_are_unchanged(task, engine->plan->graph)) return true;
    }
    for (size_t i = 0; i < task->host_variables.count; i++)
        if (!task->host_variables.at[i].call(task->host_variables.at[i].data, engine, diag))
            return false;
    const u64 *loaded = NULL;
    return uniform_values_provide(engine, task, &loaded, diag) &&
           engine_launch(engine, task, loaded, diag);
}

static bool run_clear(Engine *engine, const Array *array, Diag *diag) {
    if (engine->mode == MODE_PERSISTENT && array->copies)
        return command_list_add_clear(&engine->command_list, array, diag);
    if (engine->blocker.deferred.count && !engine_submit(engine, diag)) return false;
    array_clear(engine->plan, engine->backend, array);
    return true;
}

static bool must_wait(const Action *action) {
    for (size_t i = 0; i < action->awaited.count; i++)
        if (action->awaited.at[i]->pending) return true;
    return action->call != NULL;
}

static bool run_repeat(Engine *engine, const Repeat *repeat, Diag *diag) {
    Graph *graph = engine->plan->graph;
    if (!uniform_values_fetch(engine, &repeat->program, repeat->count, diag)) return false;
    double count = graph_number(graph, repeat->count);
    if (!(count <= MAX_REPEATS))
        return diag_fail(diag, "%s would need %.3g substeps in step %.0f; make dt shorter",
                         repeat->what, count, graph_number(graph, engine->plan->step) + 1);
    do {
        for (int done = 0; done < count; done++) {
            if (repeat->counter) graph_set(graph, repeat->counter, (Value){.number = done});
            if (!engine_run(engine, repeat->body, diag)) return false;
        }
    } while (repeat->again && graph_number(graph, repeat->again) != 0);
    return true;
}

bool engine_run(Engine *engine, const Routine *routine, Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && i < routine->actions.count; i++) {
        const Action *action = &routine->actions.at[i];
        if (must_wait(action) && !engine_wait(engine, diag)) return false;
        if (action->call) ok = action->call(action->data, engine, diag);
        else if (action->clear) ok = run_clear(engine, action->clear, diag);
        else if (action->repeat.body) ok = run_repeat(engine, &action->repeat, diag);
        else if (action->assignment.count)
            ok = uniform_values_assign(engine, &action->assignment, diag);
        else if (action->task != NO_TASK)
            ok = run_task(engine, &engine->schedule.tasks.at[action->task], diag);
    }
    return ok;
}

void engine_set_doorbell(Engine *engine, const Pair *doorbell, uint64_t idle_sum) {
    engine->command_list.doorbell = doorbell;
    engine->command_list.idle_sum = idle_sum;
}

static bool take_step(Engine *engine, const Routine *routine, int64_t *step, Diag *diag) {
    graph_set(engine->plan->graph, engine->plan->step, (Value){.number = (double)*step});
    if (!engine_run(engine, routine, diag)) return false;
    ++*step;
    return true;
}

/* Waits first, so that an agent that has failed is still in the slot that the fault names. */
static bool sort_if_due(Engine *engine, int64_t step, Diag *diag) {
    if (step < engine->next_sort) return true;
    engine->next_sort = step + steps_between_sorts(engine->plan);
    return engine_wait(engine, diag) && engine_run(engine, engine->plan->sorting, diag);
}

bool engine_take_steps(Engine *engine, const Routine *routine, int64_t *step, int64_t end,
                       Diag *diag) {
    if (!sort_if_due(engine, *step, diag)) return false;
    if (end > engine->next_sort) end = engine->next_sort;
    if (engine->mode == MODE_GRAPH) engine->backend->table->begin_step(engine->backend);
    if (engine->mode != MODE_PERSISTENT) return take_step(engine, routine, step, diag);
    if (engine->step != routine)
        engine->steady = schedule_is_steady(&engine->schedule, engine->plan, routine);
    engine->step = routine;
    ListMark mark = command_list_start_step(&engine->command_list);
    if (!take_step(engine, routine, step, diag)) return false;
    if (!engine->steady || engine->stage_timer || end - *step < 3) return true;
    command_list_start_step(&engine->command_list);
    if (!take_step(engine, routine, step, diag)) return false;
    *step += 2 * command_list_repeat(&engine->command_list, mark, (end - *step) / 2);
    journal_next_epoch(&engine->journal);
    return true;
}
