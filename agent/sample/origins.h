/* Origins: the places that hand work to a task, a new thread or a pool. Each distinct one is announced once, and is
   then known by its number, so that spawning costs one stack walk and no record. Walks take a small share of a
   thread's time at most: beyond that, a call gets the origin of the last one like it. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_ORIGINS_H
#define LC_AGENT_SAMPLE_ORIGINS_H

#include "agent/sample/stack.h"
#include "agent/support/probe.h"

/* The origin that the calling hook's stack makes, for a thread that has entered; or 0. Keeps errno. Calls are alike
   if they have the same `call_key`, in tasks of the same origin. */
uint16_t lc_origin_here(lc_agent_thread *thread, uint64_t call_key);

/* The same for equal depths on any stack that starts at a page's edge. */
#define LC_STACK_DEPTH() ((uintptr_t)__builtin_frame_address(0) % LC_PAGE)

/* The call that a hook stands in front of. */
typedef struct {
    uint64_t callee, region; /* each may be 0; `region` is the function that is handed over */
    bool starts_thread;
} lc_dispatch_call;

/* The origin that the calling hook's stack and that call make, for a thread that has entered; or 0. Keeps errno. */
uint16_t lc_origin_of_dispatch(lc_agent_thread *thread, lc_dispatch_call call);

/* The same for the hook of pthread_create, which has not entered. */
uint16_t lc_origin_of_new_thread(void *(*routine)(void *));
/* From the new thread, with the agent's lock. */
void lc_origin_announce_start(const lc_agent_thread *thread);

/* Makes the calling hook's stack, and that call, the origin of what a pool does next. */
void lc_set_pool_origin(lc_origin_kind pool, lc_dispatch_call call);

/* Where to find the origin of the work that the thread does for its pool. It is 0 unless the thread is a worker. */
static inline const _Atomic uint16_t *lc_worker_origin(const lc_agent_thread *thread) {
    static const _Atomic uint16_t none = 0;
    return thread->worker_origin ? thread->worker_origin : &none;
}

/* For a sample of this thread. */
void lc_origins_of(const lc_agent_thread *thread, lc_stack_trace trace, uint16_t by_kind[LC_ORIGIN_KINDS]);

#endif
