/* In place of wasi-libc's smoothsort, which moves every item many times. This merges pointers, and moves each item
   twice. It is also stable, as glibc's is, so that ties come out as on the command line. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef int comparison(const void *, const void *);

static void merge(const char **to, const char *const *from, size_t middle, size_t end, comparison *compare) {
    for (size_t left = 0, right = middle, at = 0; at < end; at++)
        to[at] =
            right == end || (left < middle && compare(from[left], from[right]) <= 0) ? from[left++] : from[right++];
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
void qsort(void *items, size_t count, size_t size, comparison *compare) {
    if (count < 2) return;
    const char **pointers = (const char **)lc_resize(NULL, count, 2 * sizeof *pointers);
    const char **sorted = pointers, **spare = pointers + count;
    char *copy = memcpy(lc_resize(NULL, count, size), items, count * size);
    for (size_t i = 0; i < count; i++) sorted[i] = copy + i * size;
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t at = 0; at < count; at += 2 * run)
            merge(spare + at, sorted + at, LC_MIN(run, count - at), LC_MIN(2 * run, count - at), compare);
        const char **merged = spare;
        spare = sorted;
        sorted = merged;
    }
    for (size_t i = 0; i < count; i++) memcpy((char *)items + i * size, sorted[i], size);
    free(copy);
    free((void *)pointers);
}
