/* Julia's locks are Julia code, mostly inlined, so they cannot be hooked. Two other things show who holds them.

   Taking any lock disables finalizers, and Julia counts that for each task. And a ReentrantLock names its owner, so it
   is enough to know the few that tasks have waited for. Those are found on the waiters' stacks. */
#ifndef LC_RUNTIMES_JULIA_AGENT_LOCKS_H
#define LC_RUNTIMES_JULIA_AGENT_LOCKS_H

#include "agent/sample/threads.h"

/* Writes into the calling thread's note where those two lie. Signal-safe. */
void lc_julia_describe_locks(lc_agent_thread *thread);

/* For a task that is about to be suspended at `origin`: the ReentrantLock in whose queue it is, or 0. Its stack is
   readable up to `stack_end`. */
uint64_t lc_julia_awaited_lock(uint16_t origin, uint64_t stack_end);
/* The pgcstack of the task that holds such a lock. It means nothing if none does. */
uint64_t lc_julia_holder_of(uint64_t lock);

extern const lc_hook lc_julia_lock_hooks[];

#endif
