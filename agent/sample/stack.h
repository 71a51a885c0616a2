/* Walking the calling thread's stack in place. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_STACK_H
#define LC_AGENT_SAMPLE_STACK_H

#include "agent/sample/threads.h"
#include "unwind/unwind.h"

typedef struct {
    const uint64_t *frames; /* innermost first, without the agent's own; valid until the thread leaves */
    uint32_t count;
    bool complete;
    uint32_t leaf_flags; /* as in lc_wire_sample */
} lc_stack_trace;

/* From a signal's context; or with NULL, from the caller, and the thread's `stack_pointers` then go with the frames. */
lc_stack_trace lc_stack_walk(lc_agent_thread *thread, const void *context);

bool lc_is_agent_code(uint64_t address);

#endif
