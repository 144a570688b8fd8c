/* outcome.c: stores, looks up and compares the arrays of an Outcome. */
#include "tests/support/outcome.h"

#include "solvers/compiler/math/prelude.h"
#include "tests/support/pooled.h"
#include "tests/support/test.h"

double *outcome_add_array(Outcome *outcome, const char *name, size_t count) {
    OutcomeArray *arrays = POOLED_NEW(OutcomeArray, outcome->count + 1);
    double *at = POOLED_NEW(double, count);
    for (size_t i = 0; i < outcome->count; i++) arrays[i] = outcome->arrays[i];
    arrays[outcome->count++] = (OutcomeArray){name, at, count};
    outcome->arrays = arrays;
    return at;
}

static const char *compare_arrays(const OutcomeArray *got, const OutcomeArray *want) {
    if (got->count != want->count)
        return pooled_format("%s has %zu entries, not %zu", got->name, got->count, want->count);
    for (size_t i = 0; i < got->count; i++)
        if (bits_f64(got->at[i]) != bits_f64(want->at[i]))
            return pooled_format("%s[%zu] is %.17g, not %.17g", got->name, i, got->at[i],
                                 want->at[i]);
    return NULL;
}

const char *outcome_compare(const Outcome *got, const Outcome *want) {
    if (got->diag.kind != want->diag.kind || strcmp(got->diag.message, want->diag.message) != 0)
        return pooled_format("it says \"%s\", not \"%s\"", got->diag.message, want->diag.message);
    if (got->count != want->count) return "the number of arrays differs";
    for (size_t i = 0; i < got->count; i++) {
        const char *difference = compare_arrays(&got->arrays[i], &want->arrays[i]);
        if (difference) return difference;
    }
    if (got->steps != want->steps) return "the steps done differ";
    return got->digest == want->digest ? NULL : "the digest differs";
}

static OutcomeArray find(const Outcome *outcome, const char *name) {
    for (size_t i = 0; i < outcome->count; i++)
        if (strcmp(outcome->arrays[i].name, name) == 0) return outcome->arrays[i];
    fail_msg("the run has no %s", name);
    abort(); /* not reached: cmocka jumps out */
}

const double *outcome_first(const Outcome *outcome, const char *field) {
    return find(outcome, pooled_format("first %s", field)).at;
}

const double *outcome_last(const Outcome *outcome, const char *field) {
    return find(outcome, pooled_format("last %s", field)).at;
}

const double *outcome_agents(const Outcome *outcome, const char *kind, const char *column) {
    return find(outcome, pooled_format("%s.%s", kind, column)).at;
}

size_t outcome_count(const Outcome *outcome, const char *kind) {
    return find(outcome, pooled_format("%s.id", kind)).count;
}

OutcomeArray outcome_table(const Outcome *outcome, const char *name) {
    return find(outcome, pooled_format("table %s", name));
}

double outcome_telemetry(const Outcome *outcome, const char *name) {
    return find(outcome, pooled_format("telemetry %s", name)).at[0];
}

void outcome_expect(const Outcome *outcome, DiagKind kind, const char *const *words) {
    if (outcome->diag.kind == DIAG_NONE) fail_msg("it ran, and did not say \"%s\"", words[0]);
    for (; *words; words++) assert_contains(outcome->diag.message, *words);
    assert_int_equal(outcome->diag.kind, kind);
}
