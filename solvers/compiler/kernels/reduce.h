/* reduce.h: sums, maxima and hashes over all cells or agents, with the same bits in any order.

   A sum is exact: each term's mantissa goes into an integer word chosen by its exponent (a
   superaccumulator; Neal 2015, arXiv:1505.05571). Each thread has its own words, which it adds to
   the totals at the end. */
#pragma once

#include "solvers/compiler/kernels/atomic.h"
#include "solvers/compiler/kernels/item.h"
#include "solvers/compiler/math/mix_bits.h"

enum {
    SUM_WORD_SPAN = 16, /* word k counts units of 2^(16 k) times half the least denormal */
    SUM_WORDS_F32 = 18, /* the last two count terms of +infinity and of -infinity; NaN is both */
    SUM_WORDS_F64 = 132,
    EXACT_SUM_MAX_TERMS = 1 << 20 /* for each thread: a term has up to 42 bits */
};

#if REAL_BITS == 32
enum { MANTISSA_BITS = 24, EXPONENT_BIAS = 127, SUM_WORDS = SUM_WORDS_F32 };
#else
enum { MANTISSA_BITS = 53, EXPONENT_BIAS = 1023, SUM_WORDS = SUM_WORDS_F64 };
#endif

/* The number is mantissa * 2^(exponent - EXPONENT_BIAS - MANTISSA_BITS + 1), and exponent >= 1. */
typedef struct {
    int negative, exponent;
    u64 mantissa;
} FloatParts;

/* Valid only for a normal number. */
KERNEL_FN FloatParts normal_float_parts(real x) {
    u64 bits = REAL(bits)(x), hidden = (u64)1 << (MANTISSA_BITS - 1);
    FloatParts parts = {(int)(bits >> (REAL_BITS - 1)),
                        (int)(bits >> (MANTISSA_BITS - 1)) & (2 * EXPONENT_BIAS + 1),
                        (bits & (hidden - 1)) | hidden};
    return parts;
}

KERNEL_FN FloatParts float_parts(real x) {
    FloatParts parts = normal_float_parts(x);
    parts.mantissa ^= parts.exponent ? 0 : (u64)1 << (MANTISSA_BITS - 1);
    parts.exponent = max_int(parts.exponent, 1);
    return parts;
}

/* The 32 bits of a mantissa from bit `shift` up, which may lie past either end. */
KERNEL_FN u32 mantissa_word(u64 mantissa, int shift) {
    if (MANTISSA_BITS <= 32)
        return (u32)(shift + 32) < 64 ? (u32)(mantissa << 32 >> (shift + 32)) : 0;
    return (u32)(shift >= 64 || shift <= -32 ? 0
                 : shift >= 0                ? mantissa >> shift
                                             : mantissa << -shift);
}

KERNEL_FN void sum_piece(i64 *words, int negative, u32 exponent, u64 piece) {
    i64 term = (i64)(piece << exponent % SUM_WORD_SPAN);
    words[exponent / SUM_WORD_SPAN] += negative ? -term : term;
}

KERNEL_FN void reduce_sum(i64 *words, real term) {
    if (!REAL(finite)(term)) {
        words[SUM_WORDS - 2] += !(term < 0);
        words[SUM_WORDS - 1] += !(term > 0);
        return;
    }
    FloatParts parts = float_parts(term);
    sum_piece(words, parts.negative, parts.exponent, parts.mantissa & ((1 << 27) - 1));
    if (REAL_BITS == 64)
        sum_piece(words, parts.negative, parts.exponent + 27, parts.mantissa >> 27);
}

#if ON_GPU
/* A window takes this many exponents, and never that of 0 or of infinity. */
enum { WINDOW_SPAN = 40, LEAST_WINDOW = SUM_WORD_SPAN, HIGHEST_WINDOW = 13 * SUM_WORD_SPAN };

KERNEL_FN void window_empty(SumWindow *window, i64 *sums) {
    if (!(window->low | window->high)) return;
    i64 *words = sums + window->first + window->exponent / SUM_WORD_SPAN;
    words[0] += window->low;
    words[32 / SUM_WORD_SPAN] += window->high;
    window->low = window->high = 0;
}

/* An array with a varying index lies in local memory, where each term would cost a load and a
   store. So the window follows the largest term, and takes nearly all. */
KERNEL_FN void window_add(SumWindow *window, i64 *sums, int first, real term) {
    const FloatParts parts = normal_float_parts(term);
    const int shift = parts.exponent - window->exponent;
    window->first = first;
    if (__builtin_expect((u32)shift < WINDOW_SPAN, 1)) {
        const i32 mantissa = parts.negative ? -(i32)parts.mantissa : (i32)parts.mantissa;
        const i64 units = (i64)((u64)(i64)mantissa << shift);
        window->low += (u32)units;
        window->high += units >> 32;
    } else if (term != 0) {
        reduce_sum(sums + first, term);
        if (shift < 0) return;
        window_empty(window, sums);
        window->exponent = min_int(
            (parts.exponent - (WINDOW_SPAN - SUM_WORD_SPAN)) & -SUM_WORD_SPAN, HIGHEST_WINDOW);
    }
}
#endif

/* Adds to the thread's sum whose words start at `first`. */
KERNEL_FN void thread_sum_add(Item *at, int first, real term) {
#if ON_GPU && REAL_BITS == 32
    if (first < SUM_WINDOWS * SUM_WORDS) {
        window_add(&at->windows[first / SUM_WORDS], at->sums, first, term);
        return;
    }
#endif
    reduce_sum(at->sums + first, term);
}

/* Maps doubles to integers in the same order. The integer 0 is below them all, and NaN above. */
KERNEL_FN void reduce_max(u64 *maximum, double term) {
    u64 bits = bits_f64(term);
    u64 key = term != term ? ~(u64)0 : bits >> 63 ? ~bits : bits | (u64)1 << 63;
    *maximum = key > *maximum ? key : *maximum;
}

/* A GPU's thread keeps a float's key in 32 bits, with the same order, and widens it once. */
KERNEL_FN void thread_max(u64 *maximum, real term) {
#if ON_GPU && REAL_BITS == 32
    const u32 bits = bits_f32(term), old = (u32)*maximum,
              key = term != term ? ~0U
                    : bits >> 31 ? ~bits
                                 : bits | 1U << 31;
    *maximum = key > old ? key : old;
#else
    reduce_max(maximum, term);
#endif
}

KERNEL_FN u64 thread_max_key(u64 maximum) {
    if (!ON_GPU || REAL_BITS == 64 || !maximum) return maximum;
    u64 key = 0;
    reduce_max(&key, from_bits_f32((u32)(maximum >> 31 ? maximum ^ 1U << 31 : ~maximum)));
    return key;
}

KERNEL_FN void reduce_hash(i64 *word, i64 id, double salt, double value) {
    *word = (i64)((u64)*word + mix_bits(mix_bits((u64)id + bits_f64(salt)) ^ bits_f64(value)));
}

KERNEL_FN void reduce_clear(Item *at, int sums, int maxima) {
    for (int k = 0; k < sums; k++) at->sums[k] = 0;
    for (int k = 0; k < maxima; k++) at->maxima[k] = 0;
#if ON_GPU
    const SumWindow empty = {0, LEAST_WINDOW, 0, 0};
    UNROLL
    for (int k = 0; k < SUM_WINDOWS; k++) at->windows[k] = empty;
#endif
}

/* On a GPU a whole warp must call this; its first lane adds the warp's sum or maximum. */
KERNEL_FN void reduce_into_total(u64 *total, u64 value, int is_max) {
#if ON_GPU
    if (!__any_sync(~0U, value != 0)) return;
    for (int lanes = 16; lanes; lanes /= 2) {
        u64 other = __shfl_xor_sync(~0U, value, lanes);
        value = !is_max ? value + other : other > value ? other : value;
    }
    if (threadIdx.x % 32) return;
#endif
    if (value && is_max) atomic_max(total, value);
    else if (value) atomic_add(total, value);
}

/* The totals hold each word's low and high 32 bits apart, so that they cannot overflow. The maxima
   follow the sums. */
KERNEL_FN void reduce_flush(Item *at, u64 *totals, int sums, int maxima) {
#if ON_GPU
    UNROLL
    for (int k = 0; k < SUM_WINDOWS; k++) window_empty(&at->windows[k], at->sums);
#endif
    for (int k = 0; k < sums; k++, totals += 2) {
        reduce_into_total(totals, (u64)at->sums[k] & 0xffffffffU, 0);
        reduce_into_total(totals + 1, (u64)(at->sums[k] >> 32), 0);
    }
    for (int k = 0; k < maxima; k++)
        reduce_into_total(totals + k, thread_max_key(at->maxima[k]), 1);
}
