/* Origins: the places that hand work to a task or to a pool of threads. Each distinct one is announced once, and is
   then known by its number, so that spawning costs one stack walk and no record. Signal-safe. */
#ifndef LC_AGENT_ORIGINS_H
#define LC_AGENT_ORIGINS_H

#include "agent/threads.h"

/* The origin that the calling hook's stack makes, or 0 if nothing is being recorded. Keeps errno. */
uint16_t lc_origin_here(void);

/* The call that a hook stands in front of. */
typedef struct {
    uint64_t callee, region; /* each may be 0; `region` is as in lc_wire_origin */
} lc_handover;

/* Makes the calling hook's stack, and that call, the origin of what a pool does next. */
void lc_origin_of_pool_is_here(lc_origin_kind pool, lc_handover call);

/* The OpenMP region that the thread works for, if it is a worker. */
static inline uint16_t lc_team_origin(const lc_agent_thread *thread) {
    return thread->creator ? atomic_load_explicit(&thread->creator->region, memory_order_relaxed) : 0;
}

/* For a sample of this thread. */
void lc_origins_of(const lc_agent_thread *thread, uint16_t by_kind[LC_ORIGIN_KINDS]);

#endif
