/* A hash index over rows that live in the caller's own array: it finds a row by its content, without a second copy.
   Row 0 is never indexed, so it stands for "none". A zeroed index is empty. */
#ifndef LC_BASE_INDEX_H
#define LC_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t hash, row;
} lc_index_slot;

typedef struct {
    lc_index_slot *slots;
    size_t count, capacity;
} lc_index;

/* A search in progress. Adding to the index ends it. */
typedef struct {
    uint32_t hash;
    size_t at;
} lc_index_search;

static inline lc_index_search lc_index_start(uint64_t hash) {
    return (lc_index_search){(uint32_t)hash, (uint32_t)hash};
}

/* The next row with the search's hash, for the caller to compare, or 0 when there is none left. */
static inline uint32_t lc_index_next(const lc_index *index, lc_index_search *search) {
    if (!index->count) return 0;
    for (;;) {
        lc_index_slot slot = index->slots[search->at++ & (index->capacity - 1)];
        if (!slot.row || slot.hash == search->hash) return slot.row;
    }
}

void lc_index_add(lc_index *index, uint64_t hash, uint32_t row);
void lc_index_free(lc_index *index);

#endif
