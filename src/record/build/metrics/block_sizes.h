/* How large the blocks were that each stack took from a collected heap, from the sample of bytes that every recording
   has. It serves the runtimes' findings, and is not stored. */
#ifndef LC_RECORD_BUILD_METRICS_BLOCK_SIZES_H
#define LC_RECORD_BUILD_METRICS_BLOCK_SIZES_H

#include "base/map.h"
#include "model/samples.h"

/* Estimates, for the whole recording. */
typedef struct {
    double bytes, count;
    double weighted_size; /* the sum, over the bytes, of the size of the block that each lies in */
} lc_blocks;

typedef struct {
    lc_stack_id stack;
    lc_blocks blocks;
} lc_stack_blocks;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_stack_blocks) stacks;
    lc_map by_stack; /* an index, plus one */
} lc_block_sizes;

void lc_blocks_add(lc_blocks *sum, lc_blocks more);
/* Of the block that the average byte lies in, or 0 if there is none. */
double lc_typical_block_size(lc_blocks blocks);

/* One block of `size` was sampled, and stands for `bytes`. A size of 0 is unknown, and is passed over. */
void lc_block_sizes_add(lc_block_sizes *all, lc_stack_id stack, double bytes, double size);
void lc_block_sizes_free(lc_block_sizes *all);

#endif
