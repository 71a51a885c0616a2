/* Julia's tasks and collections: which task is running, and which places spawn tasks and set off the collector. */
#ifndef LC_RUNTIMES_JULIA_AGENT_TASKS_H
#define LC_RUNTIMES_JULIA_AGENT_TASKS_H

#include <stdint.h>

#include "agent/features.h"
#include "agent/hook/hook.h"
#include "agent/support/probe.h"

/* The running task's `pgcstack`: the address, within the task, of the head of its list of GC frames. It is 0 on a
   thread that is not Julia's. Signal-safe. */
uint64_t lc_julia_pgcstack(void);
/* The address of the calling thread's variable that holds it, or 0. Signal-safe. */
uint64_t lc_julia_pgcstack_variable(void);
/* The running task itself, or 0. Signal-safe. */
uint64_t lc_julia_running_task(void);

/* Whether the running task has finished, and only looks for its successor. For a hook on one of Julia's threads. */
bool lc_julia_task_is_over(void);

extern const lc_hook lc_julia_task_hooks[];

#endif
