#include "runtimes/julia/agent/waits.h"

#include <errno.h>

#include "agent/locks/notes.h"
#include "agent/sample/origins.h"
#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/julia/agent/locks.h"
#include "runtimes/julia/agent/tasks.h"

/* Each sample puts its class of waits into debt, which time pays off. The more debt, the fewer of them are sent. */
enum { PERIODS_A_SAMPLE = 4, SAMPLES_A_HALVING = 32, MOST_HALVINGS = 24 };
enum { MOST_PROBES = 8 };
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

/* When a wait began, and the lock that it is for, or 0. */
typedef struct {
    int64_t start;
    uint32_t lock;
} begun_wait;

static uint64_t key_of_task(uint64_t pgcstack) {
    return lc_channel_image() * (LC_TASK_IN_OPEN_WAIT + 1) | pgcstack;
}

static lc_open_wait *slot_for(uint64_t task, unsigned probe) {
    return &lc_channel_session()->open_waits[(lc_hash_word(task) + probe) % LC_OPEN_WAITS];
}

static lc_open_wait *wait_of(uint64_t pgcstack) {
    uint64_t task = key_of_task(pgcstack);
    for (unsigned probe = 0; lc_channel_session()->wall_since && probe < MOST_PROBES; probe++)
        if (atomic_load_explicit(&slot_for(task, probe)->task, memory_order_relaxed) == task)
            return slot_for(task, probe);
    return NULL;
}

/* Gives the time up to which the recorder has charged the running task's wait, or 0. */
static int64_t close_wait(void) {
    lc_open_wait *wait = wait_of(lc_julia_pgcstack());
    if (!wait) return 0;
    int64_t since = atomic_exchange(&wait->since, 0);
    atomic_store_explicit(&wait->task, 0, memory_order_release);
    return since;
}

static void open_wait(const lc_agent_thread *thread, uint16_t origin, begun_wait begun) {
    uint64_t task = key_of_task(lc_julia_pgcstack());
    for (unsigned probe = 0; origin && probe < MOST_PROBES; probe++) {
        lc_open_wait *wait = slot_for(task, probe);
        if (!atomic_compare_exchange_strong(&wait->task, &(uint64_t){0}, task)) continue;
        wait->image = thread->image;
        wait->thread = thread->own.serial;
        wait->origin = origin;
        wait->frame = (uint32_t)(uintptr_t)__builtin_frame_address(0);
        wait->awaited = begun.lock;
        atomic_store_explicit(&wait->held, (uint32_t)lc_own_locks(thread).held[0], memory_order_relaxed);
        atomic_store_explicit(&wait->since, begun.start, memory_order_release);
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

/* A holder that was suspended before anybody wanted its lock did not know that by name. */
static void tell_holder(uint64_t lock) {
    lc_open_wait *wait = wait_of(lc_julia_holder_of(lock));
    if (wait) atomic_compare_exchange_strong(&wait->held, &(uint32_t){LC_UNNAMED_LOCK}, lc_task_lock_name(lock));
}

static __attribute__((noinline)) begun_wait begin_wait(const void *frame) {
    begun_wait begun = {.start = lc_now()};
    bool is_over = !lc_julia_pgcstack() || lc_julia_task_is_over();
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return begun;
    if (lc_channel_session()->wall_since) close_wait(); /* one that a freed task left at this address */
    if (lc_channel_session()->wall_since && !is_over) {
        uint16_t origin = lc_origin_here(thread, key_of_wait((uintptr_t)frame));
        lc_julia_describe_locks(thread);
        uint64_t lock = lc_julia_awaited_lock(origin, end_of_known_stack((uintptr_t)frame));
        if (lock) tell_holder(lock);
        begun.lock = lc_task_lock_name(lock);
        open_wait(thread, origin, begun);
    }
    lc_thread_leave(thread);
    return begun;
}

/* For a thread that is not sampled. */
static void abandon_wait(void) {
    if (!lc_channel_pin()) return;
    close_wait();
    lc_channel_unpin();
}

/* Not inlined: the task may have come back on another thread, whose variables lie elsewhere. */
static __attribute__((noinline)) void charge_wait(begun_wait begun) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) {
        abandon_wait();
        return;
    }
    int saved = errno;
    const lc_session *session = lc_channel_session();
    int64_t charged_until = close_wait();
    int64_t start = LC_MAX(begun.start, charged_until);
    int64_t now = lc_now(), weight = weigh(now - LC_MAX(start, session->wall_since), session->period, now);
    if (weight && session->wall_since && lc_session_is_recording(session)) {
        lc_julia_describe_locks(thread);
        lc_send_locks(thread, now, begun.lock);
        lc_send_sample(thread, NULL, now, (lc_wire_value){LC_VALUE_TIME, weight}, LC_SAMPLE_WAIT);
    }
    errno = saved;
    lc_thread_leave(thread);
}

/* It returns when the task runs again, with the stack that it had. */
static void hooked_switch(void) {
    begun_wait begun = begin_wait(__builtin_frame_address(0));
    switch_task.function();
    charge_wait(begun);
}

/* With nothing else to run, the thread idles in here, on the stack of the task that waits. */
static void *hooked_next_task(void *try_to_pop, void *queue, void *check_empty) {
    begun_wait begun = begin_wait(__builtin_frame_address(0));
    void *task = ((void *(*)(void *, void *, void *))next_task.function)(try_to_pop, queue, check_empty);
    charge_wait(begun);
    return task;
}

/* Ctrl-C is thrown from within the two above, past their hooks. Handlers deeper in the stack are libuv's callbacks'. */
void lc_julia_end_waits_below(uint64_t frame) {
    if (!switch_task.function) return;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    const lc_open_wait *wait = wait_of(lc_julia_pgcstack());
    begun_wait begun = wait && (int32_t)(wait->frame - (uint32_t)frame) < 0 ? (begun_wait){wait->since, wait->awaited}
                                                                            : (begun_wait){0};
    lc_thread_leave(thread);
    if (begun.start) charge_wait(begun);
}

const lc_hook lc_julia_wait_hooks[] = {
    {.name = "ijl_switch", .replacement = hooked_switch, .original = &switch_task, .at_entry = true},
    {.name = "ijl_task_get_next",
     .replacement = (lc_any_function *)hooked_next_task,
     .original = &next_task,
     .at_entry = true},
    {0},
};
