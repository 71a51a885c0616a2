#include "agent/heap/stack_cache.h"

#include <string.h>

#include "agent/support/own_memory.h"

enum { LARGEST_DISTANCE = 1 << 16 };

static lc_stack_cache_return *room_for(lc_stack_cache *cache, uint32_t set, uint32_t way, uint32_t returns) {
    if (!cache->by_way && cache->first_returns_used + returns > LC_STACK_CACHE_FIRST_RETURNS) {
        cache->by_way = lc_map_zeroed(LC_STACK_CACHE_SETS * sizeof *cache->by_way);
        if (!cache->by_way) memset(cache->ways, 0, sizeof cache->ways);
        cache->first_returns_used = 0;
    }
    if (cache->by_way) return cache->by_way[set][way];
    cache->first_returns_used += returns;
    return cache->first_returns + cache->first_returns_used - returns;
}

void lc_stack_cache_keep(lc_stack_cache *cache, lc_stack_cache_key key, const uint64_t *frames,
                         const uint64_t *stack_pointers, uint32_t count, uint32_t answer) {
    if (count > LC_STACK_CACHE_FRAMES) return;
    uint32_t set = lc_stack_cache_set(key), way = cache->next_way[set];
    lc_stack_cache_return *returns = room_for(cache, set, way, count + 1), *next = returns;
    cache->ways[set][way].key.base = 0;
    for (uint64_t i = 0, previous = 0; i < count; i++) {
        uint64_t distance = (stack_pointers[i] - (uintptr_t)key.base) / sizeof(uint64_t) - 1;
        if (distance >= LARGEST_DISTANCE || distance < previous || key.base[distance] != frames[i] + 1) return;
        if (distance) *next++ = (lc_stack_cache_return){key.base + distance, frames[i] + 1};
        previous = distance;
    }
    *next = (lc_stack_cache_return){&cache->zero, answer};
    cache->ways[set][way] = (lc_stack_cache_way){key, returns};
    cache->next_way[set] = (way + 1) % LC_STACK_CACHE_WAYS;
}
