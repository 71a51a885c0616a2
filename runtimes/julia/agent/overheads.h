/* Allocations in a Julia process that are not the program's: those of the package, and what the runtime and its
   compiler malloc for themselves, which `@allocated` leaves out too. */
#ifndef LC_RUNTIMES_JULIA_AGENT_OVERHEADS_H
#define LC_RUNTIMES_JULIA_AGENT_OVERHEADS_H

#include "agent/hook/hook.h"

/* Starts or stops ignoring what the running task allocates. One task is ignored at a time. */
void lc_julia_ignore_task(bool ignore);
bool lc_julia_task_is_ignored(void);

/* Of a native allocation with this stack, leaf first. Always false in a process that has no Julia. */
bool lc_is_julia_overhead(const uint64_t *frames, uint32_t count);

extern const lc_hook lc_julia_overhead_hooks[];

#endif
