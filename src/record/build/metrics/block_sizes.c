#include "record/build/metrics/block_sizes.h"

void lc_blocks_add(lc_blocks *sum, lc_blocks more) {
    sum->bytes += more.bytes;
    sum->count += more.count;
    sum->weighted_size += more.weighted_size;
}

double lc_typical_block_size(lc_blocks blocks) {
    return blocks.bytes > 0 ? blocks.weighted_size / blocks.bytes : 0;
}

void lc_block_sizes_add(lc_block_sizes *all, lc_stack_id stack, double bytes, double size) {
    if (size <= 0) return;
    uint32_t *entry = lc_map_at(&all->by_stack, stack);
    if (!*entry) {
        LC_PUSH(all->stacks, (lc_stack_blocks){.stack = stack});
        *entry = (uint32_t)all->stacks.count;
    }
    lc_blocks_add(&all->stacks.items[*entry - 1].blocks, (lc_blocks){bytes, bytes / size, bytes * size});
}

void lc_block_sizes_free(lc_block_sizes *all) {
    LC_ARRAY_FREE(all->stacks);
    lc_map_free(&all->by_stack);
}
