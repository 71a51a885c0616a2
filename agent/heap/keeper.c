#include "agent/heap/keeper.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/channel.h"
#include "agent/heap/budget.h"
#include "agent/julia/untagged.h"
#include "agent/threads.h"
#include "agent/x86_64/exchange.h"
#include "base/memory.h"
#include "os/clock.h"

#define SHORTEST_SLICE (8 * LC_MILLISECOND)
#define LONGEST_SLICE (500 * LC_MILLISECOND)

enum {
    SLICES_IN_TIME_SO_FAR = 100,
    EVENTS_BETWEEN_CLOCKS = 64,
    PEAK_RESOLUTION = 50,
    ROWS_IN_A_RECORD = 1024,
    BACK_OFF_NS = 3000, /* lets the holder keep the ledger in its cache for many events in a row */
    TRIES_BEFORE_NAPS = 8,
    MOST_NAPS_FOR_LOCK = 100000, /* of some 55 microseconds each */
};

/* Held for a few nanoseconds at a time, so a mutex would cost more than the work. */
static atomic_bool locked, holder_waits_for_recorder;
_Thread_local volatile bool lc_is_in_heap_code;

lc_ledger lc_heap_ledger;
/* Under the lock. */
static struct {
    int64_t first_at, last_at; /* when news was sent */
    int64_t peak;
    uint32_t events_until_clock;
    bool after_every_event;
} sent;

static __attribute__((noinline)) void count_as_lost(void) {
    if (!lc_channel_pin()) return;
    atomic_fetch_add(&lc_channel_session()->lost, 1);
    lc_channel_unpin();
}

bool lc_ledger_try_lock(void) {
    if (atomic_load_explicit(&locked, memory_order_relaxed)) return false;
    if (!lc_is_only_thread()) return !atomic_exchange_explicit(&locked, true, memory_order_acquire);
    atomic_store_explicit(&locked, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

void lc_ledger_unlock(void) {
    atomic_store_explicit(&locked, false, memory_order_release);
}

/* A handler of the program's may have jumped out of a hook that held the lock. We then give up, and the program goes
   on. Naps are counted, not seconds, because the whole process may be stopped for any length of time. */
static __attribute__((noinline)) bool wait_for_lock(void) {
    for (int tries = 0; tries < TRIES_BEFORE_NAPS; tries++) {
        for (int64_t until = lc_now() + BACK_OFF_NS; lc_now() < until;) continue;
        if (lc_ledger_try_lock()) return true;
    }
    for (int naps = 0; naps < MOST_NAPS_FOR_LOCK;) {
        if (lc_ledger_try_lock()) return true;
        naps += !holder_waits_for_recorder;
        int saved = errno;
        syscall(SYS_nanosleep, &(struct timespec){0, BACK_OFF_NS}, NULL);
        errno = saved;
    }
    lc_budget_end();
    count_as_lost();
    return false;
}

bool lc_ledger_lock(void) {
    return lc_ledger_try_lock() || wait_for_lock();
}

bool lc_heap_come_in(void) {
    if (!lc_budget.recording) return false;
    if (!lc_is_in_heap_code) return lc_is_in_heap_code = true;
    count_as_lost();
    return false;
}

static lc_wire_heap *reserve_news(uint32_t count, bool is_last) {
    size_t size = sizeof(lc_wire_heap) + count * sizeof(lc_wire_heap_change);
    if (!is_last) return lc_channel_reserve(LC_WIRE_HEAP, size, lc_own_tid());
    holder_waits_for_recorder = true;
    if (lc_budget.is_exact) lc_channel_wait_for_room();
    lc_wire_heap *record = lc_channel_reserve_patiently(LC_WIRE_HEAP, size, lc_own_tid());
    holder_waits_for_recorder = false;
    if (!record) count_as_lost();
    return record;
}

/* What the ring has no room for stays in the ledger until next time. */
static __attribute__((noinline)) void send_news(bool is_last) {
    int saved = errno;
    sent.last_at = lc_now();
    if (!sent.first_at) sent.first_at = sent.last_at;
    sent.peak = lc_heap_ledger.peak;
    if (!lc_channel_pin()) return;
    if (!lc_session_is_recording(lc_channel_session())) lc_budget_end();
    for (uint32_t count; (count = LC_MIN(lc_ledger_news(&lc_heap_ledger), (uint32_t)ROWS_IN_A_RECORD));) {
        lc_wire_heap *record = reserve_news(count, is_last);
        if (!record) break;
        record->time = sent.last_at;
        record->is_partial = lc_heap_ledger.lacks_memory;
        record->count = lc_ledger_take_news(&lc_heap_ledger, record->changes, count);
        lc_channel_send(record);
    }
    lc_channel_unpin();
    errno = saved;
}

static inline bool has_notable_peak(void) {
    return lc_heap_ledger.peak - sent.peak > LC_NOTABLE_BYTES + sent.peak / PEAK_RESOLUTION;
}

/* News goes out in slices of time, which lengthen as the run does. It also goes out at every notable peak, so that the
   heap over time shows it however brief it is, and so that a process that is killed for its size has told why. */
static __attribute__((noinline)) void send_news_if_due(void) {
    sent.events_until_clock = sent.after_every_event || !lc_budget.is_exact ? 1 : EVENTS_BETWEEN_CLOCKS;
    int64_t now = lc_now(), slice = LC_MIN((now - sent.first_at) / SLICES_IN_TIME_SO_FAR, LONGEST_SLICE);
    if (sent.after_every_event || now - sent.last_at >= LC_MAX(slice, SHORTEST_SLICE) || has_notable_peak())
        send_news(sent.after_every_event);
}

void lc_ledger_unlock_after(uint64_t bytes) {
    if (sent.events_until_clock-- <= 1 || bytes >= LC_NOTABLE_BYTES || has_notable_peak()) send_news_if_due();
    lc_ledger_unlock();
}

bool lc_ledger_open(void) {
    return lc_heap_come_in() && (lc_is_in_heap_code = lc_ledger_lock());
}

void lc_ledger_close(uint64_t bytes) {
    lc_ledger_unlock_after(bytes);
    lc_is_in_heap_code = false;
}

void lc_heap_tick(void) {
    if (!lc_budget.recording || lc_is_in_heap_code) return;
    lc_is_in_heap_code = true;
    if (lc_ledger_try_lock()) {
        if (lc_heap_ledger.changed.count && !sent.after_every_event) send_news_if_due();
        lc_ledger_unlock();
    }
    lc_is_in_heap_code = false;
}

void lc_heap_settle(bool from_now_on) {
    if (!lc_budget.recording || !lc_channel_is_own_process()) return;
    lc_untagged_settle_all();
    if (!lc_ledger_open()) return;
    sent.after_every_event |= from_now_on;
    sent.events_until_clock = 0;
    send_news(true);
    lc_ledger_close(0);
}

static void start_afresh(void) {
    lc_ledger_start_afresh(&lc_heap_ledger);
    memset(&sent, 0, sizeof sent);
    lc_ledger_unlock();
}

void lc_heap_forget(bool after_fork) {
    if (after_fork) {
        lc_is_in_heap_code = false;
        holder_waits_for_recorder = false;
        start_afresh();
        lc_budget_resume();
    } else if (lc_ledger_lock()) {
        lc_ledger old = lc_heap_ledger;
        start_afresh();
        lc_ledger_free(&old);
    }
}
