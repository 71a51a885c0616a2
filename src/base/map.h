/* A hash map from 64-bit keys to 32-bit values. A zeroed map is empty, and the value 0 means "absent". */
#ifndef LC_BASE_MAP_H
#define LC_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t value;
    uint32_t used;
} lc_map_slot;

typedef struct {
    lc_map_slot *slots;
    size_t count, capacity;
} lc_map;

static inline uint64_t lc_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

uint32_t lc_map_get(const lc_map *map, uint64_t key);
/* The key's value, added as 0 if it is new. The pointer holds until the map next changes. */
uint32_t *lc_map_at(lc_map *map, uint64_t key);
/* Removes the key, and returns the value that it had. */
uint32_t lc_map_remove(lc_map *map, uint64_t key);
void lc_map_clear(lc_map *map);
void lc_map_free(lc_map *map);

#endif
