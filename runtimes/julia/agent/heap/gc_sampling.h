/* Tells the recorder when Julia collects, and sends it a sample of the bytes that were allocated in between.

   This runs in every recording, so an ordinary small allocation must not pass through it. Julia counts each thread's
   bytes itself. That count is read when a pool takes a fresh page, and at CPU samples. Once a sample is due, Julia's
   reports of allocations are switched on just long enough to choose a random byte of the next few thousand. Large
   blocks come from malloc, which is slow enough for each to be counted. */
#ifndef LC_RUNTIMES_JULIA_AGENT_HEAP_GC_SAMPLING_H
#define LC_RUNTIMES_JULIA_AGENT_HEAP_GC_SAMPLING_H

#include "agent/hook/hook.h"

/* A smaller block from malloc need not be told: it then counts with the small objects around it. */
enum { LC_JULIA_LARGEST_POOLED = 2048 };

/* For each allocation that Julia reports, with the size that it counts. */
void lc_gc_sampling_on_report(size_t size);
/* For a block from malloc that Julia has just added to the thread's count. */
void lc_gc_sampling_on_malloc(size_t size);
/* At a CPU sample. A thread that only fills the gaps in old pages takes no fresh one. Signal-safe. */
void lc_gc_sampling_on_tick(void);

/* They need lc_julia_allocator_hooks before them. */
extern const lc_hook lc_julia_gc_hooks[];

#endif
