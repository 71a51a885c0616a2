#include "symbol/ranges.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

void lc_ranges_add(lc_ranges *ranges, uint64_t start, uint64_t end, uint32_t value) {
    if (!start || end <= start) return;
    uint32_t size = (uint32_t)LC_MIN(end - start, UINT32_MAX);
    LC_PUSH(ranges->list, (lc_range){start, size, value});
    ranges->longest = LC_MAX(ranges->longest, size);
}

static void sort_by_digit(const lc_range *from, lc_range *to, size_t count, unsigned shift) {
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) places[(from[i].start >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++) places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++) to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, since a table can have 100,000 symbols and the first sample in a binary waits for it. */
void lc_ranges_sort(lc_ranges *ranges) {
    size_t count = ranges->list.count;
    lc_range *items = ranges->list.items;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].start ^ items[0].start;
        sorted &= items[i - 1].start <= items[i].start;
    }
    if (sorted) return;
    lc_range *spare = lc_alloc(count, sizeof *spare);
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        sort_by_digit(items, spare, count, shift);
        lc_range *result = spare;
        spare = items;
        items = result;
    }
    free(spare);
    ranges->list.items = items;
    ranges->list.capacity = count;
}

const lc_range *lc_ranges_find(const lc_ranges *ranges, uint64_t address) {
    size_t low = 0, high = ranges->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->list.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? lc_ranges_find_before(ranges, ranges->list.items + low, address) : NULL;
}

const lc_range *lc_ranges_find_before(const lc_ranges *ranges, const lc_range *after, uint64_t address) {
    for (const lc_range *range = after; range > ranges->list.items;) {
        uint64_t distance = address - (--range)->start;
        if (distance < range->size) return range;
        if (distance >= ranges->longest) break;
    }
    return NULL;
}
