/* Turns one Tracy client's allocations and frees into the metrics of record/build/metrics/heap.h. A site is a context:
   a thread, the zones that were open, and a pool, which stands as the type. An allocation's zones are known only once
   its thread's events have caught up with it, so it waits, with all that follows, until it has been placed. */
#ifndef LC_RECORD_TRACY_ALLOCATIONS_H
#define LC_RECORD_TRACY_ALLOCATIONS_H

#include "model/profile.h"
#include "record/tracy/stream.h"

typedef struct lc_tracy_heap lc_tracy_heap;

/* Adds the metrics. Both outlive it. */
lc_tracy_heap *lc_tracy_heap_new(lc_profile *profile, lc_samples *samples);
/* Takes an allocation, a free or a discard. Returns a ticket. */
uint64_t lc_tracy_heap_add(lc_tracy_heap *heap, const lc_tracy_event *event, int64_t time);
/* Each allocation needs this once. */
void lc_tracy_heap_place(lc_tracy_heap *heap, uint64_t ticket, lc_context context);
/* Writes the samples for what no longer waits. */
void lc_tracy_heap_write(lc_tracy_heap *heap);
/* Writes the rest, and frees the heap. Returns how many frees had no allocation. */
uint64_t lc_tracy_heap_close(lc_tracy_heap *heap);

#endif
