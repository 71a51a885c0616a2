#include "agent/heap/events.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/channel.h"
#include "agent/code.h"
#include "agent/heap/budget.h"
#include "agent/heap/ledger.h"
#include "agent/heap/native.h"
#include "agent/julia/overheads.h"
#include "agent/julia/tasks.h"
#include "agent/julia/untagged.h"
#include "agent/origins.h"
#include "agent/probe.h"
#include "agent/sampler.h"
#include "agent/x86_64/exchange.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"

#define SHORTEST_SLICE (8 * LC_MILLISECOND)
#define LONGEST_SLICE (500 * LC_MILLISECOND)

enum {
    SLICES_IN_TIME_SO_FAR = 100,
    EVENTS_BETWEEN_CLOCKS = 64,
    NOTABLE_BYTES = 1 << 16,
    PEAK_RESOLUTION = 50,
    ROWS_IN_A_RECORD = 1024,
    BACK_OFF_NS = 3000, /* lets the holder keep the ledger in its cache for many events in a row */
    TRIES_BEFORE_NAPS = 8,
    MOST_NAPS_FOR_LOCK = 100000, /* of some 55 microseconds each */
};

/* Held for a few nanoseconds at a time, so a mutex would cost more than the work. */
static atomic_bool locked, holder_waits_for_recorder;
static _Thread_local volatile bool is_inside; /* read by signal handlers */

#define NO_RECORDING UINT32_MAX

/* What exact mode needs of the thread at every call. It holds for one recording. */
typedef struct {
    const lc_stack_memo *memo;
    const _Atomic uint16_t *region;
    uint64_t life;
    uint32_t recording;
} memo_access;

static _Thread_local memo_access own = {.recording = NO_RECORDING};

/* Under the lock. */
static lc_ledger ledger;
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

static inline bool try_lock(void) {
    if (atomic_load_explicit(&locked, memory_order_relaxed)) return false;
    if (!lc_is_only_thread()) return !atomic_exchange_explicit(&locked, true, memory_order_acquire);
    atomic_store_explicit(&locked, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void give_lock(void) {
    atomic_store_explicit(&locked, false, memory_order_release);
}

/* A handler of the program's may have jumped out of a hook that held the lock. We then give up, and the program goes
   on. Naps are counted, not seconds, because the whole process may be stopped for any length of time. */
static __attribute__((noinline)) bool wait_for_lock(void) {
    for (int tries = 0; tries < TRIES_BEFORE_NAPS; tries++) {
        for (int64_t until = lc_now() + BACK_OFF_NS; lc_now() < until;) continue;
        if (try_lock()) return true;
    }
    for (int naps = 0; naps < MOST_NAPS_FOR_LOCK;) {
        if (try_lock()) return true;
        naps += !holder_waits_for_recorder;
        int saved = errno;
        syscall(SYS_nanosleep, &(struct timespec){0, BACK_OFF_NS}, NULL);
        errno = saved;
    }
    lc_budget_end();
    count_as_lost();
    return false;
}

static inline bool take_lock(void) {
    return try_lock() || wait_for_lock();
}

static inline bool come_in(void) {
    if (!lc_budget.recording) return false;
    if (!is_inside) return is_inside = true;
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
    sent.peak = ledger.peak;
    if (!lc_channel_pin()) return;
    if (!lc_session_is_recording(lc_channel_session())) lc_budget_end();
    for (uint32_t count; (count = LC_MIN(lc_ledger_news(&ledger), (uint32_t)ROWS_IN_A_RECORD));) {
        lc_wire_heap *record = reserve_news(count, is_last);
        if (!record) break;
        record->time = sent.last_at;
        record->is_partial = ledger.lacks_memory;
        record->count = lc_ledger_take_news(&ledger, record->changes, count);
        lc_channel_send(record);
    }
    lc_channel_unpin();
    errno = saved;
}

static inline bool has_notable_peak(void) {
    return ledger.peak - sent.peak > NOTABLE_BYTES + sent.peak / PEAK_RESOLUTION;
}

/* News goes out in slices of time, which lengthen as the run does. It also goes out at every notable peak, so that the
   heap over time shows it however brief it is, and so that a process that is killed for its size has told why. */
static __attribute__((noinline)) void send_news_if_due(void) {
    sent.events_until_clock = sent.after_every_event || !lc_budget.is_exact ? 1 : EVENTS_BETWEEN_CLOCKS;
    int64_t now = lc_now(), slice = LC_MIN((now - sent.first_at) / SLICES_IN_TIME_SO_FAR, LONGEST_SLICE);
    if (sent.after_every_event || now - sent.last_at >= LC_MAX(slice, SHORTEST_SLICE) || has_notable_peak())
        send_news(sent.after_every_event);
}

static inline void unlock_after(uint64_t bytes) {
    if (sent.events_until_clock-- <= 1 || bytes >= NOTABLE_BYTES || has_notable_peak()) send_news_if_due();
    give_lock();
}

static uint64_t life_of(const lc_agent_thread *thread) {
    return (uint64_t)thread->lives << 40;
}

/* All that one thread's sites depend on, but for the stack and the type. */
static inline uint64_t setting_from(uint64_t life, const _Atomic uint16_t *region) {
    return life ^ (uint64_t)lc_code_rules()->epoch << 16 ^ atomic_load_explicit(region, memory_order_relaxed);
}

/* A thread that is not sampled has its allocations under the empty stack. */
static __attribute__((noinline)) uint32_t find_site(uint64_t type, lc_memo_key memo_key) {
    int saved = errno;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    lc_walk walk = thread ? lc_stack_walk(thread, NULL) : (lc_walk){0};
    uint64_t hash = type;
    if (thread) {
        uint64_t parts[] = {lc_hash_bytes(walk.frames, walk.count * sizeof *walk.frames), type, (uintptr_t)thread,
                            setting_from(life_of(thread), lc_team_region(thread)), lc_julia_task_origin()};
        hash = lc_hash_bytes(parts, sizeof parts);
    }
    uint32_t site = 0;
    bool is_new = false;
    if ((type || !lc_is_julia_overhead(walk.frames, walk.count)) && take_lock()) {
        site = lc_ledger_site(&ledger, lc_hash_word(hash), type, &is_new);
        give_lock();
    }
    /* The root calls one function, so it needs no look. Julia's interpreter changes lines under the same returns. */
    if (thread && site && memo_key.base && walk.complete && walk.count > 1 && !lc_julia_pgcstack())
        lc_memo_keep(&thread->memo, memo_key, walk.frames, thread->stack_pointers, walk.count - 1, site);
    if (thread && site && is_new) {
        if (lc_budget.is_exact) lc_channel_wait_for_room();
        lc_send_site(thread, walk, site);
    }
    if (thread) lc_thread_leave(thread);
    errno = saved;
    return site;
}

uint32_t lc_allocation_site(uint64_t type) {
    if (!come_in()) return 0;
    uint32_t site = find_site(type, (lc_memo_key){0});
    is_inside = false;
    return site;
}

static inline void enter_in_ledger(const lc_allocation *allocation, uint32_t site, bool is_one_of_all) {
    if (!site || !take_lock()) return;
    double count = allocation->chance == 1 ? 1 : 1 / allocation->chance;
    uint64_t address = (uintptr_t)allocation->address;
    uint64_t bytes = allocation->chance == 1 ? allocation->size : (uint64_t)((double)allocation->size * count + 0.5);
    /* The ledger may have been emptied meanwhile. */
    if (site <= ledger.sites.count) {
        if (allocation->site) lc_ledger_set_type(&ledger, site, allocation->type);
        lc_ledger_count(&ledger, site, bytes, count);
        if (allocation->is_mapping)
            lc_ledger_map(&ledger, site, address, bytes);
        else if (is_one_of_all)
            lc_ledger_start_fleeting_block(&ledger, lc_entry_of(address, site, bytes));
        else if (address)
            lc_ledger_start_block(&ledger, lc_entry_of(address, site, bytes));
    }
    unlock_after(bytes);
}

void lc_note_allocation(const lc_allocation *allocation) {
    if (!come_in()) return;
    enter_in_ledger(allocation, allocation->site ? allocation->site : find_site(allocation->type, (lc_memo_key){0}),
                    false);
    is_inside = false;
}

static lc_memo_key memo_key_at(const void *base, const void *caller) {
    return (lc_memo_key){base, setting_from(own.life, own.region) ^ (uintptr_t)caller};
}

static __attribute__((noinline)) void *note_block_slowly(void *block, size_t size, const void *caller,
                                                         const void *base) {
    if (lc_is_collector_code(caller) || !come_in()) return block;
    uint32_t recording = lc_budget.recording;
    const lc_agent_thread *thread = lc_thread_self();
    uint32_t site = 0;
    if (thread) {
        own = (memo_access){&thread->memo, lc_team_region(thread), life_of(thread), recording};
        site = lc_memo_find(own.memo, memo_key_at(base, caller));
    }
    if (!site) site = find_site(0, thread ? memo_key_at(base, caller) : (lc_memo_key){0});
    enter_in_ledger(&(lc_allocation){.address = block, .size = size, .chance = 1}, site, true);
    is_inside = false;
    return block;
}

__attribute__((flatten)) void *lc_note_certain_block(void *block, size_t size, void *const *return_address) {
    const void *caller = *return_address;
    if (own.recording != lc_budget.recording || LC_RARELY(is_inside) || LC_RARELY(size >= NOTABLE_BYTES))
        return note_block_slowly(block, size, caller, return_address);
    is_inside = true;
    uint32_t site = lc_memo_find(own.memo, memo_key_at(return_address, caller));
    bool is_noted = false;
    if (LC_MOSTLY(site) && (lc_is_only_thread() || try_lock())) {
        /* The next CPU sample sends the news of these. */
        is_noted = lc_ledger_count_quickly(&ledger, site, (uintptr_t)block, size);
        give_lock();
    }
    is_inside = false;
    return LC_MOSTLY(is_noted) ? block : note_block_slowly(block, size, caller, return_address);
}

void lc_heap_end_thread(void) {
    own.recording = NO_RECORDING;
}

/* Locks the ledger, unless this interrupts the same thread's use of it. */
static inline bool open_ledger(void) {
    return come_in() && (is_inside = take_lock());
}

static inline void close_ledger(uint64_t bytes) {
    unlock_after(bytes);
    is_inside = false;
}

__attribute__((flatten)) lc_entry lc_note_free(const void *address) {
    if (!address || !open_ledger()) return (lc_entry){0};
    lc_entry block = lc_ledger_end_block(&ledger, (uintptr_t)address);
    close_ledger(block.bytes);
    return block;
}

bool lc_note_unmapping(const void *start, size_t size) {
    if (!open_ledger()) return false;
    bool known = lc_ledger_unmap(&ledger, (uintptr_t)start, size);
    close_ledger(known ? size : 0);
    return known;
}

void lc_note_still_live(lc_entry block) {
    if (!open_ledger()) return;
    if (block.site <= ledger.sites.count) lc_ledger_start_block(&ledger, block);
    close_ledger(block.bytes);
}

void lc_heap_tick(void) {
    if (!lc_budget.recording || is_inside) return;
    is_inside = true;
    if (try_lock()) {
        if (ledger.changed.count && !sent.after_every_event) send_news_if_due();
        give_lock();
    }
    is_inside = false;
}

void lc_heap_settle(bool from_now_on) {
    if (!lc_budget.recording || !lc_channel_is_own_process()) return;
    lc_untagged_settle_all();
    if (!open_ledger()) return;
    sent.after_every_event |= from_now_on;
    sent.events_until_clock = 0;
    send_news(true);
    close_ledger(0);
}

static void start_afresh(void) {
    lc_ledger_start_afresh(&ledger);
    memset(&sent, 0, sizeof sent);
    give_lock();
}

void lc_heap_forget(bool after_fork) {
    if (after_fork) {
        is_inside = false;
        holder_waits_for_recorder = false;
        start_afresh();
        lc_budget_resume();
    } else if (take_lock()) {
        lc_ledger old = ledger;
        start_afresh();
        lc_ledger_free(&old);
    }
}
