/* Sampled objects whose type is not known yet. Before Julia 1.11, compiled code writes an object's tag after the
   allocator has returned, though before any safepoint. The stack is walked at once, and the tag is read later. */
#ifndef LC_RUNTIMES_JULIA_AGENT_HEAP_UNTAGGED_H
#define LC_RUNTIMES_JULIA_AGENT_HEAP_UNTAGGED_H

#include "agent/heap/events.h"

typedef struct lc_untagged lc_untagged;

enum { LC_JULIA_TAG_FLAGS = 15 };

static inline uint64_t lc_julia_tag_of(const void *object) {
    return ((const uint64_t *)object)[-1] & ~(uint64_t)LC_JULIA_TAG_FLAGS;
}

/* Returns where it waits, or NULL if it has been dealt with. */
lc_untagged *lc_untagged_keep(const void *object, lc_allocation allocation);

/* Counts it, unless that has been done. For its own thread, at the next allocation. */
void lc_untagged_count(lc_untagged *place, const void *object);
/* For before a collection, which could free them, and for the end of a recording. */
void lc_untagged_count_all(void);

#endif
