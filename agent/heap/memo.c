#include "agent/heap/memo.h"

enum { LARGEST_DISTANCE = (1 << (64 - LC_MEMO_ADDRESS_BITS)) - 1 };

void lc_memo_keep(lc_stack_memo *memo, lc_memo_key key, const uint64_t *frames, const uint64_t *stack_pointers,
                  uint32_t count, uint32_t answer) {
    if (count > LC_MEMO_FRAMES) return;
    uint32_t set = lc_memo_set(key), way = memo->sets[set].next_way;
    memo->sets[set].ways[way].key.base = 0;
    for (uint64_t i = 0, previous = 0; i < count; i++) {
        uint64_t distance = (stack_pointers[i] - (uintptr_t)key.base) / sizeof(uint64_t) - 1, address = frames[i] + 1;
        if (distance > LARGEST_DISTANCE || distance < previous || address >> LC_MEMO_ADDRESS_BITS) return;
        if (key.base[distance] != address) return;
        memo->returns[set][way][i] = distance << LC_MEMO_ADDRESS_BITS | address;
        previous = distance;
    }
    memo->sets[set].ways[way].key = key;
    memo->sets[set].ways[way].answer = answer;
    memo->sets[set].ways[way].count = count;
    memo->sets[set].next_way = (way + 1) % LC_MEMO_WAYS;
}
