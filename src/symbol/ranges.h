/* Address ranges, which may overlap, each with a number of the caller's. Add them, sort once, then search.
   A zeroed table is empty; its owner frees it with LC_ARRAY_FREE(table.list). */
#ifndef LC_SYMBOL_RANGES_H
#define LC_SYMBOL_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct {
    uint64_t start;
    uint32_t size, value;
} lc_range;

typedef struct {
    LC_ARRAY(lc_range) list;
    uint32_t longest;
} lc_ranges;

/* Leaves out an empty range, and one at address 0, which is where linkers put the code that they discard. */
void lc_ranges_add(lc_ranges *ranges, uint64_t start, uint64_t end, uint32_t value);
/* Ranges with one start keep their order. */
void lc_ranges_sort(lc_ranges *ranges);
/* The range that holds the address and starts last, or NULL. */
const lc_range *lc_ranges_find(const lc_ranges *ranges, uint64_t address);
/* The next one that holds it, going backwards from an earlier answer. */
const lc_range *lc_ranges_find_before(const lc_ranges *ranges, const lc_range *after, uint64_t address);

#endif
