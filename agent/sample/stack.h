/* Walking the calling thread's stack in place. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_STACK_H
#define LC_AGENT_SAMPLE_STACK_H

#include "agent/sample/threads.h"
#include "unwind/unwind.h"

/* From a signal's context; or with NULL, from the caller, and the thread's `stack_pointers` then go with the frames.
   The result leaves out the agent's own frames, and is valid until the thread leaves. */
lc_stack_trace lc_stack_walk(lc_agent_thread *thread, const void *context);

#endif
