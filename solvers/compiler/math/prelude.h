/* prelude.h: the types and primitives that mean the same in C11 and in CUDA.

   Kernel headers include only one another. Their floating-point arithmetic is + - * / and the
   primitives below, never contracted, so every machine rounds it alike. */
#pragma once

typedef signed char i8;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#ifndef REAL_BITS
#define REAL_BITS 64
#endif

/* `real` is the run's precision, and REAL(exp) the function of that precision. */
#if REAL_BITS == 32
typedef float real;
#define RUN_REAL(name) name##_f32
#else
typedef double real;
#define RUN_REAL(name) name##_f64
#endif
#define REAL RUN_REAL /* generated code redefines it within a function that works in double */

#ifdef __CUDACC__

#define KERNEL_FN static __device__ __forceinline__
#define KERNEL_NOINLINE static __device__ __noinline__
#define UNROLL _Pragma("unroll")

KERNEL_FN u32 bits_f32(float x) { return __float_as_uint(x); }
KERNEL_FN u64 bits_f64(double x) { return (u64)__double_as_longlong(x); }
KERNEL_FN float from_bits_f32(u32 bits) { return __uint_as_float(bits); }
KERNEL_FN double from_bits_f64(u64 bits) { return __longlong_as_double((i64)bits); }
KERNEL_FN int highest_bit(u32 bits) { return 31 - __clz((int)bits); }
/* Fused on some machines and not on others, so no result may depend on its rounding. */
KERNEL_FN float approximate_multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
#define PRIMITIVE(name) name

#else

#define KERNEL_FN static inline __attribute__((always_inline, unused))
#define KERNEL_NOINLINE static __attribute__((noinline, unused))
#ifndef UNROLL /* the tests' emulator of CUDA defines it as nothing */
#define UNROLL _Pragma("GCC unroll 64")
#endif

typedef union {
    float value;
    u32 bits;
} Pun32;

typedef union {
    double value;
    u64 bits;
} Pun64;

KERNEL_FN u32 bits_f32(float x) { return (Pun32){.value = x}.bits; }
KERNEL_FN u64 bits_f64(double x) { return (Pun64){.value = x}.bits; }
KERNEL_FN float from_bits_f32(u32 bits) { return (Pun32){.bits = bits}.value; }
KERNEL_FN double from_bits_f64(u64 bits) { return (Pun64){.bits = bits}.value; }
KERNEL_FN int highest_bit(u32 bits) { return 31 - __builtin_clz(bits); }
KERNEL_FN float approximate_multiply_add(float a, float b, float c) { return a * b + c; }
#define PRIMITIVE(name) __builtin_##name

#endif

/* IEEE 754 fixes the result of each of these. */
KERNEL_FN float abs_f32(float x) { return PRIMITIVE(fabsf)(x); }
KERNEL_FN double abs_f64(double x) { return PRIMITIVE(fabs)(x); }
KERNEL_FN float floor_f32(float x) { return PRIMITIVE(floorf)(x); }
KERNEL_FN double floor_f64(double x) { return PRIMITIVE(floor)(x); }
KERNEL_FN float ceil_f32(float x) { return PRIMITIVE(ceilf)(x); }
KERNEL_FN double ceil_f64(double x) { return PRIMITIVE(ceil)(x); }
KERNEL_FN float sqrt_f32(float x) { return PRIMITIVE(sqrtf)(x); }
KERNEL_FN double sqrt_f64(double x) { return PRIMITIVE(sqrt)(x); }

KERNEL_FN int finite_f32(float x) { return abs_f32(x) <= 0x1.fffffep127F; }
KERNEL_FN int finite_f64(double x) { return abs_f64(x) <= 0x1.fffffffffffffp1023; }
