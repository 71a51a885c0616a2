/* Walking the calling thread's stack in place. Signal-safe. */
#ifndef LC_AGENT_STACK_H
#define LC_AGENT_STACK_H

#include "agent/threads.h"
#include "unwind/unwind.h"

/* `frames` has room for LC_MAX_FRAMES. */
lc_unwind_result lc_stack_walk(lc_agent_thread *thread, const lc_registers *registers, uint64_t *frames);

#endif
