/* random_scenario.h: generates a valid scenario that combines many keys at random. */
#pragma once

#include <stdint.h>

const char *random_scenario(uint64_t seed);

/* The same keys on at most 1,000 cells, for a test to which tiles and blocks do not matter. */
const char *random_small_scenario(uint64_t seed);
