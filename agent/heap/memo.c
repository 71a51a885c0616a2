#include "agent/heap/memo.h"

enum { LARGEST_DISTANCE = 1 << 16 };

void lc_memo_keep(lc_stack_memo *memo, lc_memo_key key, const uint64_t *frames, const uint64_t *stack_pointers,
                  uint32_t count, uint32_t answer) {
    if (count > LC_MEMO_FRAMES) return;
    uint32_t set = lc_memo_set(key), way = memo->next_way[set];
    lc_memo_return *returns = memo->returns[set][way], *next = returns;
    memo->ways[set][way].key.base = 0;
    for (uint64_t i = 0, previous = 0; i < count; i++) {
        uint64_t distance = (stack_pointers[i] - (uintptr_t)key.base) / sizeof(uint64_t) - 1;
        if (distance >= LARGEST_DISTANCE || distance < previous || key.base[distance] != frames[i] + 1) return;
        if (distance) *next++ = (lc_memo_return){key.base + distance, frames[i] + 1};
        previous = distance;
    }
    *next = (lc_memo_return){&memo->zero, answer};
    memo->ways[set][way] = (lc_memo_way){key, returns};
    memo->next_way[set] = (way + 1) % LC_MEMO_WAYS;
}
