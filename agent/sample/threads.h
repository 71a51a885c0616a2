/* The threads of the process: each one's state and timer, from its start to its end. */
#ifndef LC_AGENT_SAMPLE_THREADS_H
#define LC_AGENT_SAMPLE_THREADS_H

#include <limits.h>
#include <stdatomic.h>

#include "agent/code/code.h"
#include "agent/hook/hook.h"
#include "agent/sample/cpu_accounting.h"
#include "unwind/unwind.h"
#include "wire/records.h"

/* The origin that the last walk gave, for the calls that look alike. */
typedef struct {
    uint64_t call_key;
    uint16_t origin;
} lc_cached_origin;

/* A thread gets room for more frames when its stack first has them. */
enum { LC_USUAL_FRAMES = 1024 };

/* These are never unmapped, only used again, so a signal that arrives late may still look at one.
   The features' data for the thread (lc_thread_data) lies just below it. */
typedef struct lc_agent_thread {
    _Atomic uint32_t tid;     /* 0 while it is not sampled */
    _Atomic uint32_t image;   /* the image in which it is sampled */
    _Atomic uint32_t entries; /* odd while the thread is between lc_thread_enter and lc_thread_leave */
    _Atomic int timer;        /* the kernel's id, or -1 */
    struct lc_agent_thread *next, *next_free;
    void *(*routine)(void *), *argument;
    size_t stack_size;                     /* that it was created with, or 0 */
    uint32_t lives;                        /* how many threads and images it has served */
    uint16_t started_by;                   /* an origin, or 0 */
    const _Atomic uint16_t *worker_origin; /* for a pool's worker: where its work's origin is published; or NULL */

    /* The rest is its own thread's. */
    struct {
        uint32_t serial; /* 0 until it is announced */
        uint32_t sample_count;
        uint32_t refused_entries, refusals; /* how often a signal has found `entries` at one odd value */
        char name[16];
        int64_t named_at;
        lc_cpu_accounting accounting;
        int64_t system_time;
        uint32_t ticks_to_watch;
        uint64_t stack_start, stack_end;   /* the part of its own stack that is known to be readable */
        uint32_t previous, previous_count; /* which of `stacks` the recorder last got */
        int64_t origin_debt_until;         /* walks for origins are paid off by time */
        lc_cached_origin origins[256];
    } own;
    lc_recent_rules recent_rules;
    char path[PATH_MAX];                  /* scratch that would not fit on a signal stack */
    uint64_t *stacks[2], *stack_pointers; /* each has room for `most_frames`; agent/sample/stack.c sets them */
    uint32_t most_frames;
    uint64_t usual_room[3 * LC_USUAL_FRAMES];
} lc_agent_thread;

/* One lock guards the list of threads, and the opening and closing of the channel. No handler takes it. */
void lc_agent_lock(void);
bool lc_agent_try_lock(void);
void lc_agent_unlock(void);

/* These need the lock. */
void lc_threads_adopt_all(void);
void lc_threads_adopt_self(void);
/* Afterwards no thread is using the session, and none will. */
void lc_threads_stop_all(void);

/* In a child of fork, which has neither the other threads nor any timer. It frees the lock, whoever held it. */
void lc_threads_forget_all(void);

/* Returns once every thread that had entered has left. */
void lc_threads_wait_for_handlers(void);

/* The calling thread, which may use the session until it leaves; or NULL if it is not sampled. Signal-safe.
   `timer_value` is from its timer's signal, or NULL. It is NULL too for a signal that interrupts a hook that has
   entered. */
lc_agent_thread *lc_thread_enter(void *timer_value);
void lc_thread_leave(lc_agent_thread *thread);
/* The calling thread if it is being sampled, for a look that needs no session; or NULL. */
lc_agent_thread *lc_thread_self(void);
uint32_t lc_own_tid(void);

static inline lc_code_thread lc_code_thread_of(lc_agent_thread *thread) {
    return (lc_code_thread){thread->tid, thread->image, thread->path};
}

void lc_thread_stop_timer(lc_agent_thread *thread);

extern const lc_hook lc_thread_hooks[];

#endif
