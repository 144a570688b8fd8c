/* mix_bits.h: a hash of 64 bits. Every kernel has it, so it brings no other mathematics. */
#pragma once

#include "solvers/compiler/math/prelude.h"

/* One step of SplitMix64 (Steele, Lea and Flood 2014): a bijection in which each input bit affects
   every output bit. */
KERNEL_FN u64 mix_bits(u64 x) {
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return x ^ x >> 31;
}
