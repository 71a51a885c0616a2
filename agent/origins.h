/* Origins: the places that hand work to a task or to a pool of threads. Each distinct one is announced once, and is
   then known by its number, so that spawning costs one stack walk and no record. Signal-safe. */
#ifndef LC_AGENT_ORIGINS_H
#define LC_AGENT_ORIGINS_H

#include "agent/threads.h"

/* The origin that the calling hook's stack makes, or 0 if nothing is being recorded. Keeps errno. */
uint16_t lc_origin_here(void);

/* Makes the calling hook's stack the origin of what a pool does next. `callee`, unless it is 0, is its innermost frame.
 */
void lc_origin_of_pool_is_here(lc_origin_kind pool, uint64_t callee);

/* For a sample of this thread. */
void lc_origins_of(const lc_agent_thread *thread, uint16_t by_kind[LC_ORIGIN_KINDS]);

#endif
