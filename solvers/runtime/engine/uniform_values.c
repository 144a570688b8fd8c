/* uniform_values.c: chooses, launch by launch, between the host, an evaluator and a wait. */
#include "solvers/runtime/engine/uniform_values.h"

#include "solvers/compiler/plan/residence.h"
#include "solvers/runtime/engine/engine_internal.h"

#include <math.h>

/* Substeps that see different times each need an evaluator. This many cost about as much as a wait,
   by estimate. */
enum { MAX_REEVALUATIONS = 16 };

/* The highest residence among the nodes that are not known; ON_HOST if all are. */
static Residence residence_of_unknown(const Plan *plan, const Node *nodes, size_t count) {
    Residence highest = ON_HOST;
    for (size_t i = 0; i < count; i++)
        if (!residence_is_known(plan, nodes[i]) && residence_of(plan, nodes[i]) > highest)
            highest = residence_of(plan, nodes[i]);
    return highest;
}

/* A hash of the values that the host would now pass to a task's evaluator. */
static u64 hash_inputs(Engine *engine, const Task *reader) {
    const Task *evaluator = &engine->schedule.tasks.at[reader->evaluator];
    Graph *graph = engine->plan->graph;
    const NodeList *inputs = &evaluator->inputs.uniforms[INPUT_WIDE];
    program_refresh(&evaluator->program, graph);
    return graph_hash_values(graph, inputs->at, inputs->count);
}

/* The readers' values are the last outputs of an evaluator that has just been launched. */
static void point_readers_to(Engine *engine, const Task *evaluator) {
    const Stage *stage = evaluator->stage;
    const u64 *outputs = graph_node(engine->plan->graph, stage->outputs_address)->value.pointer;
    outputs += stage->outputs;
    for (size_t i = evaluator->readers.count; i-- > 0;) {
        Task *reader = &engine->schedule.tasks.at[evaluator->readers.at[i]];
        reader->loaded = outputs -= reader->loaded_count;
        reader->loaded_hash = hash_inputs(engine, reader);
    }
}

static void set_readers_version(Engine *engine, const Task *evaluator) {
    const uint64_t version = residence_version(engine->plan);
    for (size_t i = 0; i < evaluator->readers.count; i++) {
        Task *reader = &engine->schedule.tasks.at[evaluator->readers.at[i]];
        reader->reevaluations = reader->loaded_version == version ? reader->reevaluations + 1 : 0;
        reader->loaded_version = version;
    }
}

/* A temporal block takes only the host's values. Where substeps follow one another, it gains far
   more than a wait costs. */
static bool could_block_in_time(const Journal *journal, const Task *task) {
    return task->temporal.source && journal->launch_count &&
           journal->launches[journal->launch_count - 1].task == task;
}

bool uniform_values_provide(Engine *engine, Task *task, const u64 **loaded, Diag *diag) {
    Plan *plan = engine->plan;
    *loaded = NULL;
    if (!task->device_inputs.count) return true;
    residence_refresh(plan, &task->program);
    const Residence unknown =
        residence_of_unknown(plan, task->device_inputs.at, task->device_inputs.count);
    if (unknown == ON_HOST) return true;
    if (unknown == AFTER_WAIT || task->evaluator == NO_TASK ||
        could_block_in_time(&engine->journal, task))
        return engine_wait(engine, diag);
    const bool is_current = task->loaded_version == residence_version(plan);
    if (!is_current || task->loaded_hash != hash_inputs(engine, task)) {
        if (is_current && task->reevaluations == MAX_REEVALUATIONS)
            return engine_wait(engine, diag);
        Task *evaluator = &engine->schedule.tasks.at[task->evaluator];
        if (!engine_launch(engine, evaluator, NULL, diag)) return false;
        point_readers_to(engine, evaluator);
        set_readers_version(engine, evaluator);
    }
    *loaded = task->loaded;
    return true;
}

bool uniform_values_fetch(Engine *engine, const Program *program, Node node, Diag *diag) {
    residence_refresh(engine->plan, program);
    if (residence_is_known(engine->plan, node)) return true;
    if (!engine_wait(engine, diag)) return false;
    residence_refresh(engine->plan, program);
    return true;
}

/* The journal checks the values that are not known yet. */
static int first_failed_check(const Plan *plan, const UniformAssignment *assignment) {
    for (size_t i = 0; i < assignment->count; i++) {
        const Node value = assignment->values[i];
        if (!residence_is_known(plan, value) || isfinite(graph_number(plan->graph, value)))
            continue;
        const int check = plan_finite_check(plan, assignment->variables[i]);
        if (check != NO_CHECK) return check;
    }
    return NO_CHECK;
}

static bool assign_on_device(Engine *engine, const UniformAssignment *assignment, Diag *diag) {
    Task *evaluator = &engine->schedule.tasks.at[assignment->evaluator];
    if (!engine_launch(engine, evaluator, NULL, diag)) return false;
    point_readers_to(engine, evaluator);
    /* The launch may have waited, and a deferred call may then have refreshed these nodes. */
    residence_refresh(engine->plan, &assignment->program);
    if (!journal_assign(&engine->journal, assignment, evaluator->word, diag)) return false;
    set_readers_version(engine, evaluator);
    return true;
}

/* Whether each value is known, or is a variable whose address its copy can share. */
static bool host_can_assign(const Plan *plan, const UniformAssignment *assignment) {
    for (size_t i = 0; i < assignment->count; i++)
        if (!residence_is_known(plan, assignment->values[i]) &&
            !(residence_is_assigned(plan, assignment->values[i]) &&
              residence_is_assigned(plan, assignment->variables[i])))
            return false;
    return true;
}

bool uniform_values_assign(Engine *engine, const UniformAssignment *assignment, Diag *diag) {
    Plan *plan = engine->plan;
    if (engine->journal.entries.count > JOURNAL_MAX_ENTRIES && !engine_wait(engine, diag))
        return false;
    residence_refresh(plan, &assignment->program);
    if (first_failed_check(plan, assignment) == NO_CHECK) {
        if (host_can_assign(plan, assignment))
            return journal_assign(&engine->journal, assignment, 0, diag);
        if (assignment->evaluator != NO_TASK &&
            residence_of_unknown(plan, assignment->values, assignment->count) == ON_DEVICE)
            return assign_on_device(engine, assignment, diag);
    }
    /* If a check has failed, an earlier launch's fault comes first. */
    if (!engine_wait(engine, diag)) return false;
    residence_refresh(plan, &assignment->program);
    const int failed = first_failed_check(plan, assignment);
    if (failed == NO_CHECK) return journal_assign(&engine->journal, assignment, 0, diag);
    engine->fault =
        (Fault){&plan->checks.at[failed], .step = (int64_t)graph_number(plan->graph, plan->step)};
    return false;
}
