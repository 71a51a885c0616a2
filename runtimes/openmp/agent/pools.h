/* Where work is handed to the threads of OpenMP and OpenBLAS. A process may hold many copies of each library, under any
   file name. Each copy has a pool of its own, whose workers are the threads that start in its code. */
#ifndef LC_RUNTIMES_OPENMP_AGENT_POOLS_H
#define LC_RUNTIMES_OPENMP_AGENT_POOLS_H

#include "agent/sample/stack.h"

extern const lc_hook lc_pool_hooks[];

/* For a thread that `creator` is about to start; `creator` may be NULL. Returns whether it will be a pool's worker. */
bool on_thread_create(lc_agent_thread *thread, const lc_agent_thread *creator);

/* The origin of the work that the calling thread does for a pool, given its stack; or 0. Signal-safe. */
uint16_t origin_of_sample(const lc_agent_thread *thread, lc_stack_trace trace);

#endif
