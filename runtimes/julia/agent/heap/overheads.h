/* Allocations in a Julia process that are not the program's: those of the package, and what the runtime and its
   compiler malloc for themselves, which `@allocated` leaves out too. */
#ifndef LC_RUNTIMES_JULIA_AGENT_HEAP_OVERHEADS_H
#define LC_RUNTIMES_JULIA_AGENT_HEAP_OVERHEADS_H

#include "agent/hook/hook.h"

/* Whether linecost_ignore_allocations is on for the running task. One task is ignored at a time. */
bool lc_julia_task_is_ignored(void);

/* Of a native allocation with this stack, leaf first. Always false in a process that has no Julia. */
bool lc_is_julia_overhead(const uint64_t *frames, uint32_t count);

/* Whether this is code of libjulia-internal, which reports its objects itself. The hooks find it. */
bool lc_is_julia_allocator_code(const void *address);
extern const lc_hook lc_julia_allocator_code_hooks[];

extern const lc_hook lc_julia_overhead_hooks[];

#endif
