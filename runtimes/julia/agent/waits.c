#include "runtimes/julia/agent/waits.h"

#include <errno.h>

#include "agent/sample/origins.h"
#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/julia/agent/tasks.h"

/* Each sample puts its class of waits into debt, which time pays off. The more debt, the fewer of them are sent. */
enum { PERIODS_A_SAMPLE = 4, SAMPLES_A_HALVING = 32, MOST_HALVINGS = 24 };
enum { MOST_PROBES = 8, ADDRESS_BITS = 48 };
enum { FRAMES_IN_A_KEY = 32, LARGEST_FRAME = 16 << 10, FRAME_ALIGNMENT = 16 };

/* A class for each doubling of the length, so that a flood of short waits never thins out the one long one. */
static _Atomic int64_t in_debt_until[64];
static lc_original switch_task, next_task;

/* Gives 0, or the length divided by the probability of giving it: on average, the length. */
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

static uint64_t running_task(void) {
    return (uint64_t)lc_channel_image() << ADDRESS_BITS | lc_julia_pgcstack();
}

static lc_open_wait *slot_for(uint64_t task, unsigned probe) {
    return &lc_channel_session()->open_waits[(lc_hash_word(task) + probe) % LC_OPEN_WAITS];
}

static lc_open_wait *own_wait(void) {
    uint64_t task = running_task();
    for (unsigned probe = 0; lc_channel_session()->wall_since && probe < MOST_PROBES; probe++)
        if (atomic_load_explicit(&slot_for(task, probe)->task, memory_order_relaxed) == task)
            return slot_for(task, probe);
    return NULL;
}

/* Gives the time up to which the recorder has charged the running task's wait, or 0. */
static int64_t close_wait(void) {
    lc_open_wait *wait = own_wait();
    if (!wait) return 0;
    int64_t since = atomic_exchange(&wait->since, 0);
    atomic_store_explicit(&wait->task, 0, memory_order_release);
    return since;
}

static void open_wait(const lc_agent_thread *thread, uint16_t origin, int64_t start) {
    uint64_t task = running_task();
    for (unsigned probe = 0; origin && probe < MOST_PROBES; probe++) {
        lc_open_wait *wait = slot_for(task, probe);
        if (!atomic_compare_exchange_strong(&wait->task, &(uint64_t){0}, task)) continue;
        wait->image = thread->image;
        wait->thread = thread->own.serial;
        wait->origin = origin;
        wait->frame = (uintptr_t)__builtin_frame_address(0);
        atomic_store_explicit(&wait->since, start, memory_order_release);
        return;
    }
}

/* The end of a part of the running task's stack that is safe to read: its GC frames lie on it. */
static uint64_t end_of_known_stack(uint64_t from) {
    uint64_t end = from;
    const uint64_t *gc_frame = *(const uint64_t *const *)lc_pointer_to(lc_julia_pgcstack());
    for (int i = 0; i < FRAMES_IN_A_KEY && (uintptr_t)gc_frame - end < LARGEST_FRAME; i++) {
        end = (uintptr_t)gc_frame;
        gc_frame = lc_pointer_to(gc_frame[1]);
    }
    return lc_page_of(end) + LC_PAGE;
}

/* Tells apart the lines that wait, far more cheaply than a walk: Julia's code keeps frame pointers, so the return
   addresses are a list. `frame` is the hook's. */
static uint64_t key_of_wait(uint64_t frame) {
    uint64_t call_key = frame % LC_PAGE, end = end_of_known_stack(frame);
    for (int i = 0; i < FRAMES_IN_A_KEY && frame % FRAME_ALIGNMENT == 0; i++) {
        /* Only the few frames beyond the last GC frame can cost a system call. */
        if (frame >= end && (frame - end >= LC_PAGE || !lc_is_readable(end, LC_PAGE))) break;
        if (frame >= end) end += LC_PAGE;
        const uint64_t *saved = lc_pointer_to(frame);
        call_key = lc_hash_word(call_key + saved[1]);
        if (saved[0] <= frame) break;
        frame = saved[0];
    }
    return call_key;
}

/* Gives the time. */
static __attribute__((noinline)) int64_t begin_wait(const void *frame) {
    int64_t start = lc_now();
    bool is_over = !lc_julia_pgcstack() || lc_julia_task_is_over();
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return start;
    if (lc_channel_session()->wall_since) {
        close_wait(); /* one that a freed task left at this address */
        if (!is_over) open_wait(thread, lc_origin_here(thread, key_of_wait((uintptr_t)frame)), start);
    }
    lc_thread_leave(thread);
    return start;
}

/* For a thread that is not sampled. */
static void abandon_wait(void) {
    if (!lc_channel_pin()) return;
    close_wait();
    lc_channel_unpin();
}

/* Not inlined: the task may have come back on another thread, whose variables lie elsewhere. */
static __attribute__((noinline)) void charge_wait(int64_t start) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) {
        abandon_wait();
        return;
    }
    int saved = errno;
    const lc_session *session = lc_channel_session();
    int64_t charged_until = close_wait();
    start = LC_MAX(start, charged_until);
    int64_t now = lc_now(), weight = weigh(now - LC_MAX(start, session->wall_since), session->period, now);
    if (weight && session->wall_since && lc_session_is_recording(session))
        lc_send_sample(thread, NULL, now, (lc_wire_value){LC_VALUE_TIME, weight}, LC_SAMPLE_WAIT);
    errno = saved;
    lc_thread_leave(thread);
}

/* It returns when the task runs again, with the stack that it had. */
static void hooked_switch(void) {
    int64_t start = begin_wait(__builtin_frame_address(0));
    switch_task.function();
    charge_wait(start);
}

/* With nothing else to run, the thread idles in here, on the stack of the task that waits. */
static void *hooked_next_task(void *try_to_pop, void *queue, void *check_empty) {
    int64_t start = begin_wait(__builtin_frame_address(0));
    void *task = ((void *(*)(void *, void *, void *))next_task.function)(try_to_pop, queue, check_empty);
    charge_wait(start);
    return task;
}

/* Ctrl-C is thrown from within the two above, past their hooks. Handlers deeper in the stack are libuv's callbacks'. */
void lc_julia_end_waits_below(uint64_t frame) {
    if (!switch_task.function) return;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    const lc_open_wait *wait = own_wait();
    int64_t since = wait && wait->frame < frame ? wait->since : 0;
    lc_thread_leave(thread);
    if (since) charge_wait(since);
}

const lc_hook lc_julia_wait_hooks[] = {
    {.name = "ijl_switch", .replacement = hooked_switch, .original = &switch_task, .at_entry = true},
    {.name = "ijl_task_get_next",
     .replacement = (lc_any_function *)hooked_next_task,
     .original = &next_task,
     .at_entry = true},
    {0},
};
