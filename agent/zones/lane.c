#include "agent/zones/lane.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/sample/sampler.h"
#include "agent/sample/signal_stack.h"
#include "agent/support/channel.h"
#include "agent/support/compiler.h"
#include "agent/support/own_memory.h"
#include "agent/zones/lane_memory.h"
#include "arch/arch.h"
#include "os/clock.h"

#include LC_ARCH_HEADER(cycles.h)

enum {
    WORDS_BETWEEN_WAKES = LC_LANE_WORDS / 4,
    LONGEST_EVENT = 8 + LC_LONGEST_ZONE_TEXT / sizeof(uint64_t), /* words, with a task and its handler first */
    NAPS_BEFORE_GIVING_UP = 100000,
    NAP_NS = 100000,
    SMALLEST_TASK = 128,
    TASK_SLOTS = 1 << 22,
    SMALLEST_SIGNAL_FRAME = 1024,
    DEEPEST_HANDLER = 1 << 20,
};

_Atomic uint32_t lc_zone_image;
static lc_lanes *lanes;
static bool counts_cycles;
/* By a Julia task's address: the lane that its last event went to, plus one. It is large and mostly untouched, because
   two running tasks that share a slot can have an event read out of order. */
static void *_Atomic last_lanes; /* mapped at the first event of a task */

static _Thread_local struct {
    uint32_t image;
    volatile uintptr_t writer; /* where on the stack an event is being written, or 0 */
    uint16_t number;           /* plus one; 0 if there was none to be had */
    lc_lane *lane;
    uint64_t *words;
    uint64_t head, limit; /* an event may start before the limit with no look at the reader */
    uint64_t tick, task, handler;
    uint64_t stalled_tail; /* where the reader stood when it kept us waiting in vain, plus one */
} own;

bool lc_lanes_open(void) {
    const lc_zone_settings *settings = &lc_channel_session()->zones;
    if (!settings->wanted) return false;
    lc_lanes *attached = lc_lane_memory_open(settings);
    if (!attached) return false;
    lanes = attached;
    counts_cycles = settings->counts_cycles;
    lc_zone_image = lc_channel_image();
    return true;
}

void lc_lanes_after_fork(void) {
    if (lc_zone_image) lc_zone_image = lc_channel_image();
    own.writer = 0;
}

void lc_lanes_close(void) {
    lc_zone_image = 0;
    lc_lane_memory_close();
}

void lc_lane_count_lost(void) {
    if (!lc_channel_pin()) return;
    lc_channel_session()->zones.lost++;
    lc_channel_unpin();
}

/* The position is taken before the record's place in the ring. A later one may include the events of a task that has
   just moved to that lane, whose own request would come second. */
static void ask_for_reading(uint32_t number, bool is_last) {
    if (!lc_channel_pin()) return;
    uint64_t position = lanes->lanes[number].head;
    lc_wire_lane *record = lc_channel_reserve_patiently(LC_WIRE_LANE, sizeof *record, lc_own_tid());
    if (record) {
        *record = (lc_wire_lane){record->head, number, is_last, position};
        lc_channel_send(record);
    }
    if (is_last) lc_session_ring_doorbell(lc_channel_session());
    lc_channel_unpin();
}

void lc_lane_release(void) {
    if (own.number && own.image == lc_zone_image) ask_for_reading(own.number - 1U, true);
    own.number = 0;
    own.image = lc_zone_image;
    own.limit = 0;
}

static bool take_free_lane(uint32_t tid) {
    uint64_t owner = (uint64_t)own.image << 32 | tid;
    for (uint32_t number = 0; number < LC_LANES && !own.number; number++) {
        lc_lane *lane = &lanes->lanes[number];
        if (lane->owner || !atomic_compare_exchange_strong(&lane->owner, &(uint64_t){0}, owner)) continue;
        own.words = lc_lane_memory_words(number);
        if (!own.words) {
            lane->owner = 0;
            return false;
        }
        lane->pid = lc_channel_has_foreign_ids() ? 0 : (uint32_t)getpid();
        for (uint32_t used = lanes->used; used <= number;)
            atomic_compare_exchange_weak(&lanes->used, &used, number + 1);
        own.number = (uint16_t)(number + 1);
        own.lane = lane;
        own.head = lane->head;
    }
    return own.number;
}

static void claim_lane(void) {
    own.number = 0;
    own.image = lc_zone_image;
    own.limit = own.tick = own.task = own.handler = own.stalled_tail = 0;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    if (lc_announce_thread(thread) && !take_free_lane(thread->tid)) {
        /* A thread that has ended keeps its lane until the recorder has heard of it. */
        lc_channel_wait_until_read();
        take_free_lane(thread->tid);
    }
    lc_thread_leave(thread);
}

/* Naps are counted, not seconds, because both sides may be stopped for any length of time. */
static bool wait_for_room(void) {
    for (int naps = 0; own.image == lc_zone_image && lc_channel_pin(); naps++) {
        lc_session *session = lc_channel_session();
        uint64_t tail = own.lane->tail, end = tail + LC_LANE_WORDS - LONGEST_EVENT;
        if (own.limit) lc_session_ring_doorbell(session);
        if (naps == NAPS_BEFORE_GIVING_UP) own.stalled_tail = tail + 1;
        bool is_over = !lc_session_is_recording(session);
        bool waits = own.head >= end && own.stalled_tail != tail + 1 && !is_over;
        if (waits) lc_wait_for_change(&session->state, LC_SESSION_RECORDING, NAP_NS);
        if (is_over) lc_zone_image = 0;
        lc_channel_unpin();
        if (waits) continue;
        own.limit = own.head + WORDS_BETWEEN_WAKES < end ? own.head + WORDS_BETWEEN_WAKES : end;
        return own.head < end;
    }
    return false;
}

static __attribute__((noinline)) bool make_room(void) {
    int saved = errno;
    if (own.image != lc_zone_image) claim_lane();
    bool has_room = own.number && wait_for_room();
    if (!has_room) lc_lane_count_lost();
    errno = saved;
    return has_room;
}

static inline void put(uint64_t word) {
    own.words[own.head++ % LC_LANE_WORDS] = word;
}

static inline _Atomic uint16_t *last_lane_of(uint64_t task) {
    _Atomic uint16_t *slots = atomic_load_explicit(&last_lanes, memory_order_relaxed);
    return &slots[task / SMALLEST_TASK % TASK_SLOTS];
}

static void ask_if_unread(uint16_t number_plus_one) {
    if (!number_plus_one) return;
    const lc_lane *lane = &lanes->lanes[number_plus_one - 1];
    if (lane->tail != lane->head) ask_for_reading(number_plus_one - 1U, false);
}

void lc_lane_flush(void) {
    if (!lc_zone_image) return;
    uint64_t task = lc_current_task().id;
    ask_if_unread(task && last_lanes ? *last_lane_of(task) : own.number);
}

/* A task that has moved left its earlier events in another lane, which must be read first. */
static __attribute__((noinline)) void follow_task(uint64_t task) {
    _Atomic uint16_t *slot = last_lane_of(task);
    uint16_t last = task ? atomic_load_explicit(slot, memory_order_relaxed) : own.number;
    if (last != own.number) {
        int saved = errno;
        ask_if_unread(last);
        atomic_store_explicit(slot, own.number, memory_order_relaxed);
        errno = saved;
    }
    if (task == own.task) return;
    put(lc_event(LC_EVENT_TASK, 0, 0));
    put(own.task = task);
}

static __attribute__((noinline)) void follow_handler(uint64_t handler) {
    put(lc_event(LC_EVENT_TRY, 0, 0));
    put(own.handler = handler);
}

/* A handler that has interrupted the writer runs on the signal stack, or a signal frame below it. Anywhere else, it has
   jumped out, as Julia's does for Ctrl-C: the unfinished event is dropped, and the next relies on nothing before it. */
static __attribute__((noinline)) bool take_over(uintptr_t here) {
    lc_lane_count_lost();
    uintptr_t below = own.writer - here;
    if (below >= SMALLEST_SIGNAL_FRAME && below < DEEPEST_HANDLER) return false;
    if (lc_is_on_signal_stack()) return false;
    own.limit = own.tick = 0;
    if (!own.number) own.image = 0;
    if (own.image && own.image == lc_zone_image) own.head = own.lane->head;
    own.task = own.handler = UINT64_MAX;
    return true;
}

static inline bool start_event(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (LC_UNLIKELY(own.writer != 0) && !take_over(here)) return false;
    own.writer = here;
    atomic_signal_fence(memory_order_seq_cst);
    bool is_ready = own.head < own.limit && own.image == atomic_load_explicit(&lc_zone_image, memory_order_relaxed);
    if (LC_UNLIKELY(!is_ready) && !make_room()) {
        own.writer = 0;
        return false;
    }
    lc_task task = lc_current_task();
    if (!(task.id | own.task)) return true;
    if (LC_UNLIKELY(!last_lanes) && !lc_map_once(&last_lanes, TASK_SLOTS * sizeof(uint16_t))) {
        lc_lane_count_lost();
        own.writer = 0;
        return false;
    }
    if (task.id != own.task || atomic_load_explicit(last_lane_of(task.id), memory_order_relaxed) != own.number)
        follow_task(task.id);
    if (task.handler != own.handler) follow_handler(task.handler);
    return true;
}

static inline void finish_event(void) {
    atomic_store_explicit(&own.lane->head, own.head, memory_order_release);
    own.writer = 0;
}

bool lc_lane_write_fast(lc_event_type type, uint32_t kind) {
    if (LC_UNLIKELY(own.writer | own.task | lc_current_task().id) || LC_UNLIKELY(!counts_cycles)) return false;
    char here;
    own.writer = (uintptr_t)&here;
    atomic_signal_fence(memory_order_seq_cst);
    uint64_t tick = lc_cycles(), passed = tick - own.tick, head = own.head;
    bool is_plain = LC_LIKELY(head < own.limit) && LC_LIKELY(own.tick) && LC_LIKELY(!(passed >> LC_EVENT_TICK_BITS)) &&
                    LC_LIKELY(own.image == atomic_load_explicit(&lc_zone_image, memory_order_relaxed));
    if (is_plain) {
        own.tick = tick;
        own.words[head % LC_LANE_WORDS] = lc_event(type, kind, passed);
        atomic_store_explicit(&own.lane->head, own.head = head + 1, memory_order_release);
    }
    own.writer = 0;
    return is_plain;
}

__attribute__((noinline)) bool lc_lane_write_event(lc_event_type type, uint32_t kind) {
    if (!start_event()) return false;
    uint64_t tick = LC_LIKELY(counts_cycles) ? lc_cycles() : (uint64_t)lc_now(), passed = tick - own.tick;
    own.tick = tick;
    if (LC_UNLIKELY(passed >> LC_EVENT_TICK_BITS || passed == tick)) {
        put(lc_event(LC_EVENT_CLOCK, 0, 0));
        put(tick);
        passed = 0;
    }
    put(lc_event(type, kind, passed));
    finish_event();
    return true;
}

void lc_lane_write_bytes(lc_event_type type, const void *bytes, size_t length) {
    if (!start_event()) return;
    put(lc_event(type, length, 0));
    for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, length - done < sizeof word ? length - done : sizeof word);
        put(word);
    }
    finish_event();
}
