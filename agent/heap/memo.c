#include "agent/heap/memo.h"

#include <string.h>

#include "agent/own_memory.h"

enum { LARGEST_DISTANCE = 1 << 16 };

static lc_memo_return *room_for(lc_stack_memo *memo, uint32_t set, uint32_t way, uint32_t returns) {
    if (!memo->by_way && memo->first_returns_used + returns > LC_MEMO_FIRST_RETURNS) {
        memo->by_way = lc_map_zeroed(LC_MEMO_SETS * sizeof *memo->by_way);
        if (!memo->by_way) memset(memo->ways, 0, sizeof memo->ways);
        memo->first_returns_used = 0;
    }
    if (memo->by_way) return memo->by_way[set][way];
    memo->first_returns_used += returns;
    return memo->first_returns + memo->first_returns_used - returns;
}

void lc_memo_keep(lc_stack_memo *memo, lc_memo_key key, const uint64_t *frames, const uint64_t *stack_pointers,
                  uint32_t count, uint32_t answer) {
    if (count > LC_MEMO_FRAMES) return;
    uint32_t set = lc_memo_set(key), way = memo->next_way[set];
    lc_memo_return *returns = room_for(memo, set, way, count + 1), *next = returns;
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
