/* Julia's objects as a source of allocations. docs/memory.md has the method. */
#ifndef LC_RUNTIMES_JULIA_AGENT_HEAP_ALLOCATIONS_H
#define LC_RUNTIMES_JULIA_AGENT_HEAP_ALLOCATIONS_H

#include "agent/hook/hook.h"

/* For a recording of allocations, whether or not Julia is loaded yet. Neither is signal-safe. */
void lc_julia_allocations_begin(void);
void lc_julia_allocations_end(void);

/* Whether this Julia's reports reach the agent. They go to runtimes/julia/agent/heap/gc_sampling.h too. */
bool lc_julia_reports_allocations(void);
/* Switches them on for a moment, or off again unless someone else wants them. Signal-safe. */
void lc_julia_want_reports(bool wanted);

/* A StackOverflowError jumps out of whatever is running. This has it thrown before a lock is taken. */
void lc_julia_touch_stack(void);

extern const lc_hook lc_julia_allocator_hooks[];

#endif
