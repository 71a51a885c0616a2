/* The names nearest to a mistyped one. The texts stay the caller's. */
#ifndef LC_QUERY_NEAREST_H
#define LC_QUERY_NEAREST_H

#include "base/buffer.h"

enum { LC_NEAREST_COUNT = 3 };

/* Starts zeroed, apart from `wanted`. The names are in order, the nearest first. */
typedef struct {
    const char *wanted;
    const char *names[LC_NEAREST_COUNT];
    size_t distances[LC_NEAREST_COUNT];
    size_t count;
} lc_nearest;

/* Keeps the name if it is a few edits from the wanted one, or contains it. */
void lc_nearest_offer(lc_nearest *nearest, const char *name);

/* Adds " Did you mean a, b or c?", or nothing if no name was near. */
void lc_nearest_suggest(const lc_nearest *nearest, lc_buffer *sentence);

#endif
