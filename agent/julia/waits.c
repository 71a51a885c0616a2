#include "agent/julia/waits.h"

#include <errno.h>

#include "agent/channel.h"
#include "agent/sampler.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"

/* Each sample puts its class of waits into debt, which time pays off. The more debt, the fewer of them are sent. */
enum { PERIODS_A_SAMPLE = 4, SAMPLES_A_HALVING = 32, MOST_HALVINGS = 24 };

/* A class for each doubling of the length, so that a flood of short waits never thins out the one long one. */
static _Atomic int64_t in_debt_until[64];
static lc_original switch_task, next_task;

/* Gives 0, or the length divided by the chance of giving it: on average, the length. */
static int64_t weigh(int64_t length, int64_t period, int64_t now) {
    if (length <= 0) return 0;
    int64_t weight = LC_MAX(length, period), price = PERIODS_A_SAMPLE * period;
    _Atomic int64_t *until = &in_debt_until[__builtin_clzll((uint64_t)(weight / period))];
    int64_t debt = LC_MAX(atomic_load_explicit(until, memory_order_relaxed) - now, 0);
    if (debt) weight <<= LC_MIN(debt / (SAMPLES_A_HALVING * price), (int64_t)MOST_HALVINGS);
    if ((int64_t)(lc_hash_word((uint64_t)now) % (uint64_t)weight) >= length) return 0;
    atomic_store_explicit(until, now + debt + price, memory_order_relaxed);
    return weight;
}

/* Not inlined: the task may have come back on another thread, whose variables lie elsewhere. */
static __attribute__((noinline)) void charge_wait(int64_t start) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    int saved = errno;
    const lc_session *session = lc_channel_session();
    int64_t now = lc_now(), weight = weigh(now - LC_MAX(start, session->wall_since), session->period, now);
    if (weight && session->wall_since && lc_session_is_recording(session))
        lc_send_sample(thread, NULL, now, weight, LC_SAMPLE_WAIT);
    errno = saved;
    lc_thread_leave(thread);
}

/* It returns when the task runs again, with the stack that it had. */
static void hooked_switch(void) {
    int64_t start = lc_now();
    switch_task.function();
    charge_wait(start);
}

/* With nothing else to run, the thread idles in here, on the stack of the task that waits. */
static void *hooked_next_task(void *try_to_pop, void *queue, void *check_empty) {
    int64_t start = lc_now();
    void *task = ((void *(*)(void *, void *, void *))next_task.function)(try_to_pop, queue, check_empty);
    charge_wait(start);
    return task;
}

const lc_hook lc_julia_wait_hooks[] = {
    {.name = "ijl_switch", .replacement = hooked_switch, .original = &switch_task, .at_entry = true},
    {.name = "ijl_task_get_next",
     .replacement = (lc_any_function *)hooked_next_task,
     .original = &next_task,
     .at_entry = true},
    {0},
};
