/* median.c: a radix selection, in which the ranks only add up counts. */
#include "sim/model/median.h"

#include "agents/model/column.h"
#include "solvers/compiler/kernels/totals.h"
#include "solvers/runtime/engine/engine.h"

#include <math.h>
#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    Plan *plan;
    Array *terms, *counted; /* doubles */
    Node result;
} Median;

/* Moves the keys with the digit of each round to the front, and goes on with those. */
static bool select_key(Ranks *ranks, u64 *keys, size_t count, int64_t rank, u64 *out, Diag *diag) {
    *out = 0;
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        int64_t counts[DIGITS] = {0};
        for (size_t i = 0; i < count; i++) counts[keys[i] >> shift & (DIGITS - 1)]++;
        if (ranks && !ranks_sum(ranks, counts, DIGITS, diag)) return false;
        u64 digit = 0;
        while (digit < DIGITS - 1 && rank >= counts[digit]) rank -= counts[digit++];
        *out |= digit << shift;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const u64 key = keys[i];
            if ((key >> shift & (DIGITS - 1)) != digit) continue;
            keys[i] = keys[kept];
            keys[kept++] = key;
        }
        count = kept;
    }
    return true;
}

static bool median_of(Ranks *ranks, u64 *keys, size_t count, double *out, Diag *diag) {
    enum { ALL, NOT_NUMBERS };
    int64_t counts[] = {(int64_t)count, 0};
    u64 low = 0, high = 0;
    for (size_t i = 0; i < count; i++) counts[NOT_NUMBERS] += keys[i] == ~(u64)0;
    if (ranks && !ranks_sum(ranks, counts, COUNT_OF(counts), diag)) return false;
    if (!counts[ALL] || counts[NOT_NUMBERS]) return true;
    if (!select_key(ranks, keys, count, (counts[ALL] - 1) / 2, &low, diag) ||
        !select_key(ranks, keys, count, counts[ALL] / 2, &high, diag))
        return false;
    *out = total_of_max(low) / 2 + total_of_max(high) / 2;
    return true;
}

static bool find_median(void *data, Engine *engine, Diag *diag) {
    const Median *median = data;
    const int64_t items = median->terms->count;
    u64 *keys = calloc((size_t)items + 1, sizeof *keys);
    const double *counted =
        (keys || diag_no_memory(diag)) && engine_read(engine, median->terms, 0, items, keys, diag)
            ? engine_view(engine, median->counted, diag)
            : NULL;
    size_t count = 0;
    for (int64_t i = 0; counted && i < items; i++) {
        u64 key = 0;
        reduce_max(&key, from_bits_f64(keys[i]));
        if (counted[i] != 0) keys[count++] = key;
    }
    double result = NAN;
    const bool ok =
        counted && median_of(median->plan->decomposition.ranks, keys, count, &result, diag);
    graph_set(median->plan->graph, median->result, (Value){.number = result});
    free(keys);
    return ok;
}

static Array *new_array(Plan *plan, Domain *domain) {
    Array *array = domain->cells ? plan_array(plan, sizeof(double), domain->count, VARIES_TIME)
                                 : plan_column(plan, domain, sizeof(double));
    if (array) array->for_host = array->scratch = true;
    return array;
}

Node median_plan(ModelBuilder *builder, ReductionPass *pass, Domain *domain, Node term,
                 Node counts) {
    Plan *plan = &builder->plan;
    Median *median = POOL_NEW(builder->pool, Median, 1);
    if (!median) return 0;
    *median = (Median){.plan = plan, new_array(plan, domain)};
    median->counted = new_array(plan, domain);
    median->result = graph_variable(builder->graph, VARIES_TIME, NAN);
    plan_clear(plan, pass->routine, median->counted);
    Stage *stage = plan_stage(plan, pass->routine, "median", domain);
    stage_add(plan, stage, column_store(builder, median->terms, own_slot(builder), term));
    stage_add(plan, stage, column_store(builder, median->counted, own_slot(builder), counts));
    plan_call(plan, pass->routine, find_median, median);
    if (!plan_ok(plan)) return 0;
    pass->first_action = pass->routine->actions.count; /* later reductions may read the result */
    return median->result;
}
