/* random.h: counter-based random numbers, which depend only on the seed, the call site, the step
   and the item.

   There is no generator state, so neither the order of the work nor its division among threads and
   ranks changes a draw. */
#pragma once

#include "solvers/compiler/math/math_log.h"
#include "solvers/compiler/math/math_trig.h"
#include "solvers/compiler/math/mix_bits.h"

/* 128 random bits. A Draw is for one variate: two from the same Draw are not independent. */
typedef struct {
    u64 low, high;
} Draw;

/* Holds 32 bits. With AVX2, a SIMD lane as wide as the 64-bit products avoids shuffles. */
#ifdef __AVX2__
typedef u64 PhiloxWord;
#else
typedef u32 PhiloxWord;
#endif

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011). The key is seed ^ call, so both must be well
   hashed already. Random123's own headers need system includes, which NVRTC lacks. */
KERNEL_FN Draw philox_draw(u64 seed, u64 call, u64 step, u64 item) {
    u32 key0 = (u32)(seed ^ call), key1 = (u32)((seed ^ call) >> 32);
    PhiloxWord word0 = (u32)item, word1 = (u32)(item >> 32), word2 = (u32)step,
               word3 = (u32)(step >> 32);
    UNROLL
    for (int i = 0; i < 10; i++) {
        u64 product0 = (u64)word0 * 0xd2511f53U, product2 = (u64)word2 * 0xcd9e8d57U;
        word0 = (PhiloxWord)(product2 >> 32) ^ word1 ^ key0;
        word1 = (u32)product2;
        word2 = (PhiloxWord)(product0 >> 32) ^ word3 ^ key1;
        word3 = (u32)product0;
        key0 += 0x9e3779b9U;
        key1 += 0xbb67ae85U;
    }
    Draw draw = {(u64)word1 << 32 | word0, (u64)word3 << 32 | word2};
    return draw;
}

/* Uniform in [0, 1), in steps of 2^-62 near 0. It converts two 31-bit halves, since before AVX-512
   only signed 32-bit integers convert in SIMD. */
KERNEL_FN float draw_fraction_f32(u64 bits) {
    i32 coarse = (i32)(bits >> 33), fine = (i32)(bits >> 2 & 0x7fffffffU);
    float u = (float)coarse * 0x1p-31F + (float)fine * 0x1p-62F;
    return u < 1 - 0x1p-24F ? u : 1 - 0x1p-24F;
}

KERNEL_FN double draw_fraction_f64(u64 bits) {
    i32 coarse = (i32)(bits >> 33), fine = (i32)(bits >> 2 & 0x7fffffffU);
    double u = coarse * 0x1p-31 + fine * 0x1p-62;
    return u < 1 - 0x1p-53 ? u : 1 - 0x1p-53;
}

KERNEL_FN float uniform_f32(Draw draw) { return draw_fraction_f32(draw.low); }
KERNEL_FN double uniform_f64(Draw draw) { return draw_fraction_f64(draw.low); }

/* Bernoulli: 1 with probability p, else 0; NaN for a NaN p. */
KERNEL_FN float chance_f32(Draw draw, float p) {
    float hit = uniform_f32(draw) < p ? 1.0F : 0.0F;
    return p == p ? hit : p;
}

KERNEL_FN double chance_f64(Draw draw, double p) {
    double hit = uniform_f64(draw) < p ? 1.0 : 0.0;
    return p == p ? hit : p;
}

/* The Box-Muller transform (1958). The angle spans half a turn, over which the sine takes all its
   values. Adding 2^-63 to the uniform keeps the radius finite: the tails reach 9.3 standard
   deviations. */
KERNEL_FN float normal_f32(Draw draw) {
    float radius = sqrt_f32(-2 * log_f32(uniform_f32(draw) + 0x1p-63F));
    return radius * (float)trig_short_sine(TRIG_PI * (draw_fraction_f64(draw.high) - 0.5));
}

KERNEL_FN double normal_f64(Draw draw) {
    double radius = sqrt_f64(-2 * log_f64(uniform_f64(draw) + 0x1p-63));
    return radius * sin_f64(TRIG_PI * (draw_fraction_f64(draw.high) - 0.5));
}

/* Inversion by sequential search. It inverts the upper tail, so that rare counts fall where the
   uniform has its finest resolution. */
KERNEL_FN double poisson_by_inversion(Draw draw, double mean) {
    double u = uniform_f64(draw), count = 0;
    double exactly = exp_f64(-mean), more = -expm1_f64(-mean); /* P(X = count), P(X > count) */
    while (u < more && exactly > 0x1p-62) {
        count += 1;
        exactly *= mean / count;
        more -= exactly;
    }
    return count;
}

/* The deviance term count ln(count / mean) - (count - mean), as in Loader (2000). Near the mean the
   two terms cancel, and a large mean would leave no digits; there the logarithm's series gives the
   difference directly. */
KERNEL_FN double poisson_deviance(double count, double mean) {
    double gap = count - mean, s = gap / (count + mean);
    if (abs_f64(s) <= LOG_MAX_S) return s * (gap + count * log_atanh_excess(s));
    return count * log_f64(count / mean) - gap;
}

/* ln(mean^count e^-mean / count!). From 10 on, Stirling's series is good to 1e-10. */
KERNEL_FN double poisson_log_probability(double count, double mean) {
    if (count < 10) {
        double term = 1;
        for (int i = 1; i <= count; i++) term *= mean / i;
        return log_f64(term) - mean;
    }
    double z = 1 / (count * count);
    double stirling = (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260))) / count;
    return -poisson_deviance(count, mean) - 0.5 * log_f64(2 * TRIG_PI * count) - stirling;
}

/* PTRS, transformed rejection with squeeze (Hoermann 1993), with the paper's constants, for means
   of 10 or more. At worst about three attempts in four succeed, so 64 do not all fail. */
KERNEL_FN double poisson_by_rejection(Draw draw, double mean) {
    double b = 0.931 + 2.53 * sqrt_f64(mean), a = -0.059 + 0.02483 * b;
    double hat_area = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
    double whole = floor_f64(mean); /* added last, or a large mean would round the offset */
    for (int i = 0; i < 64; i++) {
        double u = draw_fraction_f64(draw.low) - 0.5, v = draw_fraction_f64(draw.high);
        double edge = 0.5 - abs_f64(u);
        double count = whole + floor_f64((2 * a / edge + b) * u + (mean - whole) + 0.43);
        if (edge >= 0.07 && v <= squeeze) return count;
        double height = v * hat_area / (a / (edge * edge) + b);
        if (count >= 0 && log_f64(height) <= poisson_log_probability(count, mean)) return count;
        draw.low = mix_bits(draw.low);
        draw.high = mix_bits(draw.high);
    }
    return whole;
}

/* NaN for a negative or NaN mean. */
KERNEL_NOINLINE double poisson_f64(Draw draw, double mean) {
    if (!(mean >= 0)) return fp_nan_f64();
    if (mean >= 0x1p120) return mean; /* the deviation is far below one ulp */
    return mean < 10 ? poisson_by_inversion(draw, mean) : poisson_by_rejection(draw, mean);
}

KERNEL_FN float poisson_f32(Draw draw, float mean) { return (float)poisson_f64(draw, mean); }
