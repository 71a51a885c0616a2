#include "agent/heap/reporting.h"

#include <errno.h>

#include "agent/heap/sampling.h"
#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "base/memory.h"
#include "os/clock.h"

#define SHORTEST_SLICE (8 * LC_MILLISECOND)
#define LONGEST_SLICE (500 * LC_MILLISECOND)

enum { SLICES_IN_TIME_SO_FAR = 100, EVENTS_BETWEEN_CLOCKS = 64, PEAK_RESOLUTION = 50, ROWS_IN_A_RECORD = 1024 };

lc_thread_data lc_heap_thread_data = {.size = sizeof(lc_heap_thread), .outlives_thread = true};
_Thread_local volatile bool lc_is_in_heap_code;

/* Those that have ever been used. The list only grows. */
static lc_ledger *_Atomic all_ledgers;
static lc_ledger common_ledger;

static struct {
    _Alignas(64) _Atomic int64_t first_at, last_at; /* when updates was sent */
    _Atomic int64_t notable_peak;                   /* a larger one is sent at once */
    atomic_bool after_every_event;
} sent = {.notable_peak = LC_NOTABLE_BYTES};

static __attribute__((noinline)) void count_as_lost(void) {
    if (!lc_channel_pin()) return;
    atomic_fetch_add(&lc_channel_session()->lost, 1);
    lc_channel_unpin();
}

bool lc_heap_enter(void) {
    if (!lc_heap_sampling.recording) return false;
    if (!lc_is_in_heap_code) return lc_is_in_heap_code = true;
    count_as_lost();
    return false;
}

lc_ledger *lc_own_ledger(void) {
    lc_agent_thread *thread = lc_thread_self();
    lc_ledger *ledger = thread ? &lc_heap_thread_of(thread)->ledger : &common_ledger;
    if (LC_UNLIKELY(!ledger->is_listed) && !atomic_exchange(&ledger->is_listed, true)) {
        ledger->next = all_ledgers;
        while (!atomic_compare_exchange_weak(&all_ledgers, &ledger->next, ledger)) continue;
    }
    return ledger;
}

bool lc_ledger_lock(lc_ledger *ledger) {
    if (lc_lock_take(&ledger->lock)) return true;
    count_as_lost();
    return false;
}

/* Routine updates leaves half of the ring to samples. The last updates waits for room. */
typedef enum { ROUTINE, URGENT, LAST } urgency;

static lc_wire_heap *reserve_updates(uint32_t count, urgency need) {
    size_t size = sizeof(lc_wire_heap) + count * sizeof(lc_wire_heap_change);
    if (need == ROUTINE && lc_ring_percent_full(&lc_channel_session()->ring) >= 50) return NULL;
    if (need != LAST) return lc_channel_reserve(LC_WIRE_HEAP, size, lc_own_tid());
    lc_blocked_lock_holders++;
    if (lc_heap_sampling.is_exact) lc_channel_wait_for_room();
    lc_wire_heap *record = lc_channel_reserve_patiently(LC_WIRE_HEAP, size, lc_own_tid());
    lc_blocked_lock_holders--;
    if (!record) count_as_lost();
    return record;
}

/* For a ledger that is locked. What the ring has no room for stays in it until next time. */
static void send_updates_of(lc_ledger *ledger, int64_t time, urgency need) {
    if (ledger->is_overdue) ledger->is_overdue = false;
    if (!lc_ledger_updates(ledger) || !lc_channel_pin()) return;
    int saved = errno;
    if (!lc_session_is_recording(lc_channel_session())) lc_heap_sampling_end();
    for (uint32_t count; (count = LC_MIN(lc_ledger_updates(ledger), (uint32_t)ROWS_IN_A_RECORD));) {
        lc_wire_heap *record = reserve_updates(count, need);
        if (!record) {
            ledger->is_overdue = true;
            break;
        }
        record->time = time;
        record->is_partial = ledger->totals.lacks_memory;
        record->count = lc_ledger_take_updates(ledger, record->changes, count);
        lc_channel_send(record);
    }
    lc_channel_unpin();
    errno = saved;
}

/* The caller holds no ledger. One whose thread was preempted in a hook is left for that thread to send. */
static void send_all_updates(int64_t time, bool is_last) {
    for (lc_ledger *ledger = all_ledgers; ledger; ledger = ledger->next) {
        if (is_last ? lc_ledger_lock(ledger) : lc_lock_try_briefly(&ledger->lock)) {
            lc_ledger_commit_newest(ledger, is_last);
            send_updates_of(ledger, time, is_last ? LAST : ROUTINE);
            if (is_last) ledger->events_until_clock = 0;
            lc_lock_release(&ledger->lock);
        } else {
            ledger->is_overdue = true;
        }
    }
}

static inline bool has_notable_peak(void) {
    return lc_heap_peak() > atomic_load_explicit(&sent.notable_peak, memory_order_relaxed);
}

/* Updates goes out in slices of time, which lengthen as the run does. It also goes out at every notable peak, so that
   the heap over time shows it however brief it is, and so that a process that is killed for its size has told why. */
static __attribute__((noinline)) void send_updates_if_due(void) {
    int64_t last_at = sent.last_at, now = lc_now();
    int64_t slice = LC_MIN((now - sent.first_at) / SLICES_IN_TIME_SO_FAR, LONGEST_SLICE);
    if (now - last_at < LC_MAX(slice, SHORTEST_SLICE) && !has_notable_peak()) return;
    if (!atomic_compare_exchange_strong(&sent.last_at, &last_at, now) && !has_notable_peak()) return;
    if (!sent.first_at) sent.first_at = now;
    int64_t peak = lc_heap_peak();
    sent.notable_peak = peak + LC_NOTABLE_BYTES + peak / PEAK_RESOLUTION;
    send_all_updates(now, false);
}

static __attribute__((noinline)) void unlock_with_updates(lc_ledger *ledger) {
    bool is_ending = sent.after_every_event;
    ledger->events_until_clock = is_ending || !lc_heap_sampling.is_exact ? 1 : EVENTS_BETWEEN_CLOCKS;
    if (is_ending) lc_ledger_commit_newest(ledger, true);
    bool has_new_peak = ledger->totals.settled_peak != lc_heap_peak();
    /* This thread's block may be most of the peak, and may be gone before the routine updates has room. */
    urgency need = is_ending ? LAST : has_notable_peak() ? URGENT : ROUTINE;
    if (need != ROUTINE || ledger->is_overdue) send_updates_of(ledger, lc_now(), need);
    lc_lock_release(&ledger->lock);
    if (!is_ending)
        send_updates_if_due();
    else if (has_new_peak)
        send_all_updates(lc_now(), false);
}

void lc_ledger_unlock_after(lc_ledger *ledger, uint64_t bytes) {
    if (ledger->events_until_clock-- <= 1 || bytes >= LC_NOTABLE_BYTES || has_notable_peak())
        unlock_with_updates(ledger);
    else
        lc_lock_release(&ledger->lock);
}

lc_ledger *lc_ledger_open(void) {
    if (!lc_heap_enter()) return NULL;
    lc_ledger *ledger = lc_own_ledger();
    if (lc_ledger_lock(ledger)) return ledger;
    lc_is_in_heap_code = false;
    return NULL;
}

void lc_ledger_close(lc_ledger *ledger, uint64_t bytes) {
    lc_ledger_unlock_after(ledger, bytes);
    lc_is_in_heap_code = false;
}

void lc_heap_on_sample(void) {
    if (!lc_heap_sampling.recording || lc_is_in_heap_code || sent.after_every_event) return;
    lc_is_in_heap_code = true;
    send_updates_if_due();
    lc_is_in_heap_code = false;
}

void lc_heap_flush(bool from_now_on) {
    if (!lc_heap_sampling.recording || !lc_channel_is_own_process()) return;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator) lc_features[i]->allocator->flush();
    }
    if (!lc_heap_enter()) return;
    if (from_now_on) sent.after_every_event = true;
    send_all_updates(lc_now(), true);
    lc_is_in_heap_code = false;
}

void lc_heap_forget(bool after_fork) {
    if (after_fork) lc_is_in_heap_code = false;
    if (after_fork) lc_blocked_lock_holders = 0;
    for (lc_ledger *ledger = all_ledgers; ledger; ledger = ledger->next) {
        if (!after_fork && !lc_ledger_lock(ledger)) continue;
        lc_ledger_clear(ledger, after_fork);
        lc_lock_release(&ledger->lock);
    }
    lc_ledgers_forget_shared(after_fork);
    sent.first_at = sent.last_at = 0;
    sent.notable_peak = LC_NOTABLE_BYTES;
    sent.after_every_event = false;
    if (after_fork) lc_heap_sampling_resume();
}
