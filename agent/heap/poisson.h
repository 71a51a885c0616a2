/* The arithmetic of sampling by bytes, without libm, which the program may not have loaded.

   Every byte has the same probability to be chosen, so the gaps between chosen bytes are exponential, and a block is
   sampled if it holds one. Dividing by the probability of that gives estimates with no bias, whatever the pattern of
   sizes.
 */
#ifndef LC_AGENT_HEAP_POISSON_H
#define LC_AGENT_HEAP_POISSON_H

#include <stdint.h>

/* The bytes up to and including the next chosen one, at least 1, from 64 random bits. */
int64_t lc_next_gap(uint64_t random, uint64_t interval);

/* That a block of this size is sampled. An empty block counts as one byte, and an interval of 1 samples all. */
double lc_sampling_probability(uint64_t size, uint64_t interval);

#endif
