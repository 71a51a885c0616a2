#include "base/index.h"

#include <stdlib.h>

#include "base/memory.h"

static void place(lc_index *index, lc_index_slot slot) {
    size_t mask = index->capacity - 1, at = slot.hash & mask;
    while (index->slots[at].row) at = (at + 1) & mask;
    index->slots[at] = slot;
}

void lc_index_add(lc_index *index, uint64_t hash, uint32_t row) {
    if (4 * index->count >= 3 * index->capacity) {
        lc_index old = *index;
        index->capacity = old.capacity ? 2 * old.capacity : 64;
        index->slots = lc_alloc(index->capacity, sizeof *index->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].row) place(index, old.slots[i]);
        free(old.slots);
    }
    place(index, (lc_index_slot){(uint32_t)hash, row});
    index->count++;
}

void lc_index_free(lc_index *index) {
    free(index->slots);
    *index = (lc_index){0};
}
