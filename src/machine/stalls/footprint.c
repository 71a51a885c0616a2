#include "machine/stalls/footprint.h"

#include <string.h>

enum { FEWEST_ADDRESSES = 5, MOST_ADDRESSES = 256 };
/* Among random addresses in one array, a gap this many times the median comes once in 2^12. */
enum { GAP_BETWEEN_ARRAYS = 12 };

void lc_address_sample_add(lc_address_sample *sample, uint64_t address) {
    if (sample->addresses.count < MOST_ADDRESSES)
        LC_PUSH(sample->addresses, address);
    else
        sample->addresses.items[sample->added % MOST_ADDRESSES] = address;
    sample->added++;
}

static int compare(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* The gaps between neighbouring addresses add up to the size of the arrays, once the few that lie between two arrays
   are left out. It sorts the gaps. */
static uint64_t extent_by_gaps(uint64_t *gaps, size_t count) {
    if (!count) return LC_CACHE_LINE;
    qsort(gaps, count, sizeof *gaps, compare);
    uint64_t median = gaps[(count - 1) / 2];
    double sum = 0, widest = (double)median * GAP_BETWEEN_ARRAYS;
    size_t kept = 0;
    while (kept < count && (double)gaps[kept] <= widest) sum += (double)gaps[kept++];
    return (uint64_t)LC_MIN(sum / (double)kept * (double)(count + 2), 0x1p62);
}

/* A few cache lines may lie far apart. Those are met again, and Chao's estimator tells their number from how many were
   met once and how many twice. */
static lc_footprint estimate(uint64_t *addresses, size_t count) {
    qsort(addresses, count, sizeof *addresses, compare);
    lc_footprint found = {0, addresses[0], addresses[count / 2], addresses[count - 1]};
    uint64_t gaps[MOST_ADDRESSES];
    size_t lines = 0, once = 0, twice = 0;
    for (size_t first = 0, past; first < count; first = past) {
        for (past = first; past < count && addresses[past] / LC_CACHE_LINE == addresses[first] / LC_CACHE_LINE;) past++;
        once += past - first == 1;
        twice += past - first == 2;
        if (first) gaps[lines - 1] = addresses[first] - addresses[first - 1];
        lines++;
    }
    found.bytes = extent_by_gaps(gaps, lines - 1);
    /* A few repeats prove nothing, since samples gather on the addresses that are slowest. */
    if (3 * once < 2 * count)
        found.bytes = LC_MIN(found.bytes, (lines + once * once / (2 * (twice + 1))) * LC_CACHE_LINE);
    return found;
}

lc_footprint lc_footprint_of(lc_address_sample *sample) {
    size_t count = sample->addresses.count;
    if (count >= FEWEST_ADDRESSES && 4 * (sample->added - sample->added_when_estimated) > count) {
        uint64_t sorted[MOST_ADDRESSES];
        sample->estimate = estimate(memcpy(sorted, sample->addresses.items, count * sizeof *sorted), count);
        sample->added_when_estimated = sample->added;
    }
    return sample->estimate;
}
