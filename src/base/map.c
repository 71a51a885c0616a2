#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

static size_t home_of(const lc_map *map, uint64_t key) {
    return (size_t)lc_hash_word(key) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it belongs. */
static lc_map_slot *find(const lc_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->slots[at].used && map->slots[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(lc_map *map) {
    lc_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = lc_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used) *find(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t lc_map_get(const lc_map *map, uint64_t key) {
    return map->count ? find(map, key)->value : 0;
}

uint32_t *lc_map_at(lc_map *map, uint64_t key) {
    if (4 * map->count >= 3 * map->capacity) grow(map);
    lc_map_slot *slot = find(map, key);
    if (!slot->used) {
        *slot = (lc_map_slot){.key = key, .used = 1};
        map->count++;
    }
    return &slot->value;
}

uint32_t lc_map_remove(lc_map *map, uint64_t key) {
    if (!map->count) return 0;
    lc_map_slot *slot = find(map, key);
    if (!slot->used) return 0;
    uint32_t value = slot->value;
    /* Later members of the run move back into the hole, so that no search stops short of them. */
    size_t mask = map->capacity - 1, hole = (size_t)(slot - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->slots[hole] = map->slots[at];
        hole = at;
    }
    map->slots[hole] = (lc_map_slot){0};
    map->count--;
    return value;
}

void lc_map_clear(lc_map *map) {
    if (map->count) memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void lc_map_free(lc_map *map) {
    free(map->slots);
    *map = (lc_map){0};
}
