/* Calling a function of Julia's with a marker on the stack, for runtimes/julia/walk/frames.h. */
#ifndef LC_RUNTIMES_JULIA_AGENT_MARKERS_H
#define LC_RUNTIMES_JULIA_AGENT_MARKERS_H

#include "runtimes/julia/agent/frames.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/walk/frames.h"

/* Versions of Julia differ in how many arguments the hooked functions take. The last two are on the stack. */
#define LC_PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
#define LC_ARGUMENTS a, b, c, d, e, f, g, h

static inline void *lc_call_original(LC_PARAMETERS, const lc_original *original) {
    return ((void *(*)(LC_PARAMETERS))original->function)(LC_ARGUMENTS);
}

/* `marker` lies in the hook's own frame, which is the one that its place will take. */
static inline __attribute__((always_inline)) void *lc_call_with_marker(LC_PARAMETERS, const lc_original *original,
                                                                       lc_julia_marker *marker) {
    uint64_t *head = lc_pointer_to(lc_julia_pgcstack());
    if (!head) return lc_call_original(LC_ARGUMENTS, original);
    marker->link = (lc_julia_gc_frame){0, *head};
    marker->signature = lc_julia_frame_hooks;
    atomic_signal_fence(memory_order_release);
    *head = (uintptr_t)&marker->link;
    void *result = lc_call_original(LC_ARGUMENTS, original);
    *head = marker->link.previous;
    return result;
}

#endif
