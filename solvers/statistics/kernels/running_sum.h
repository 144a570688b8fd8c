/* running_sum.h: a sum over time as two numbers, which together have twice the digits of one. */
#pragma once

#include "solvers/compiler/kernels/item.h"
#include "solvers/compiler/math/floating_point.h"

/* What a + b loses to rounding, exactly (Knuth's TwoSum). It is 0 if the sum is not finite. */
KERNEL_FN real sum_error(real a, real b) {
    const real sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    return REAL(finite)(error) ? error : 0;
}

/* Moves a cell's term into its sum, and touches no more memory if the term is 0. */
KERNEL_FN void sparse_sum_add(const Item *at, real *terms, real *values, real *carries) {
    const real term = terms[at->index];
    if (term == 0) return;
    const real old = values[at->index], sum = old + term,
               carry = carries[at->index] + sum_error(old, term);
    values[at->index] = sum + carry;
    carries[at->index] = sum_error(sum, carry);
    terms[at->index] = 0;
}
