/* Growing arrays. A zeroed array is empty; its owner frees it with LC_ARRAY_FREE. Growth moves the items.
   The macros evaluate their array argument more than once. */
#ifndef LC_BASE_ARRAY_H
#define LC_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/memory.h"

#define LC_ARRAY(type)                                                                                                 \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count, capacity;                                                                                        \
    }

#define LC_ITEM_SIZE(array) sizeof(__typeof__(*(array).items))

/* Makes room for `wanted` items in all. */
#define LC_RESERVE(array, wanted)                                                                                      \
    (!(array).items || (wanted) > (array).capacity                                                                     \
         ? (void)((array).items = lc_array_grow((array).items, &(array).capacity, (wanted), LC_ITEM_SIZE(array)))      \
         : (void)0)

/* The new item must not be computed by a call that grows the same array. */
#define LC_PUSH(array, ...) (LC_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = __VA_ARGS__))

/* Grows the array to at least `wanted` items, the new ones zeroed. */
#define LC_EXTEND(array, wanted)                                                                                       \
    (LC_RESERVE(array, wanted), lc_array_zero_up_to((array).items, &(array).count, (wanted), LC_ITEM_SIZE(array)))

#define LC_LAST(array) ((array).items[(array).count - 1])

#define LC_ARRAY_FREE(array) (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

void *lc_array_grow(void *items, size_t *capacity, size_t wanted, size_t size) __attribute__((returns_nonnull));
void lc_array_zero_up_to(void *items, size_t *count, size_t wanted, size_t size);

#endif
