#include "agent/sample/origins.h"

#include <errno.h>
#include <string.h>

#include "agent/code/code.h"
#include "agent/features.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"

enum { SLOTS = 1 << 16, MOST_PROBES = 32, LONGEST_CHAIN = 32 };

/* A thread may run up some debt before it reuses origins, and more for a call that is like no recent one. */
#define DEBT_BEFORE_REUSE (32 * LC_MILLISECOND)
#define LARGEST_DEBT (4 * DEBT_BEFORE_REUSE)
enum { TIME_FOR_EACH_WALKING = 16, MOST_NS_FOR_A_FRAME = 200 };
/* Starting a thread takes longer than walking this many frames, so they add no debt. */
enum { FREE_FRAMES_FOR_A_THREAD = 256 };

/* An origin is told by hashes alone: of its own frames, and of those with its parent. */
typedef struct {
    uint64_t key, place;
    uint16_t parent;
    _Atomic uint32_t announced_in; /* an image */
} known_origin;

/* By number, from 1; and a hash table of those numbers. */
LC_DEFINE_SPARSE_ARRAY(origin, known_origin, SLOTS, 512)
static void *_Atomic slots;
static _Atomic uint32_t last_origin;

static _Atomic uint16_t latest[LC_ORIGIN_KINDS];

/* Its number, or 0. */
static uint16_t add(uint64_t key, uint64_t place, uint16_t parent) {
    uint32_t number = last_origin < SLOTS ? ++last_origin : SLOTS;
    known_origin *added = number < SLOTS ? origin_mapped(number) : NULL;
    if (!added) return 0;
    added->key = key;
    added->place = place;
    added->parent = parent;
    return (uint16_t)number;
}

static uint16_t find_or_add(uint64_t place, uint16_t parent) {
    /* A task that spawns its like, as in divide and conquer, adds nothing to the chain. */
    unsigned length = 0;
    for (uint16_t above = parent; above; above = origin_if_mapped(above)->parent) {
        if (origin_if_mapped(above)->place == place) return above;
        if (++length == LONGEST_CHAIN) return parent;
    }
    uint64_t key = lc_hash_word(place + parent);
    _Atomic uint16_t *numbers = lc_map_once(&slots, SLOTS * sizeof *numbers);
    uint16_t added = 0;
    for (unsigned probe = 0; numbers && probe < MOST_PROBES; probe++) {
        _Atomic uint16_t *slot = &numbers[(key + probe) % SLOTS];
        uint16_t found = *slot;
        if (!found && !added && !(added = add(key, place, parent))) break;
        if (!found && atomic_compare_exchange_strong(slot, &found, added)) return added;
        if (origin_if_mapped(found)->key == key) return found;
    }
    return parent;
}

static void announce(const lc_agent_thread *thread, uint16_t origin, lc_dispatch_call call, lc_stack_trace trace) {
    uint32_t count = trace.count + (call.callee != 0);
    lc_wire_origin *record =
        lc_channel_reserve(LC_WIRE_ORIGIN, sizeof *record + count * sizeof *record->frames, thread->tid);
    if (!record) return;
    record->origin = origin;
    record->parent = origin_if_mapped(origin)->parent;
    record->count = (uint16_t)count;
    record->starts_thread = call.starts_thread;
    if (call.callee) record->frames[0] = call.callee;
    memcpy(record->frames + count - trace.count, trace.frames, trace.count * sizeof *trace.frames);
    lc_channel_send(record);
    origin_if_mapped(origin)->announced_in = thread->image;
}

/* What the calling thread's own stack continues into. */
static uint16_t current_origin(const lc_agent_thread *thread) {
    uint16_t task = lc_task_origin(), region = *lc_worker_origin(thread);
    if (task) return task;
    return region ? region : thread->started_by;
}

static uint16_t origin_of_trace(lc_agent_thread *thread, lc_dispatch_call call, lc_stack_trace trace) {
    uint64_t place = lc_hash_bytes(trace.frames, trace.count * sizeof *trace.frames) ^ call.callee;
    uint16_t origin = trace.complete ? find_or_add(place, current_origin(thread)) : 0;
    if (origin && origin_if_mapped(origin)->announced_in != thread->image && origin_if_mapped(origin)->place == place) {
        /* No walk may have run through the callee yet, and finding its code announces it. */
        if (call.callee)
            lc_code_find(&(lc_code_search){.thread = lc_code_thread_of(thread)}, call.callee, &(lc_unwind_code){0});
        announce(thread, origin, call, trace);
    }
    return origin;
}

static uint16_t origin_in(lc_agent_thread *thread, lc_dispatch_call call, uint64_t call_key) {
    if (!lc_session_is_recording(lc_channel_session())) return 0;
    call_key = lc_hash_word(lc_hash_word(call_key) + current_origin(thread));
    lc_cached_origin *cached = &thread->own.origins[call_key % LC_COUNT_OF(thread->own.origins)];
    int64_t start = lc_now(), debt = LC_MAX(thread->own.origin_debt_until - start, 0);
    if (debt > DEBT_BEFORE_REUSE && cached->call_key == call_key) return cached->origin;
    if (debt > LARGEST_DEBT) return 0;

    int saved = errno;
    lc_stack_trace trace = lc_stack_walk(thread, NULL);
    *cached = (lc_cached_origin){call_key, origin_of_trace(thread, call, trace)};
    int64_t frames = LC_MAX((int64_t)trace.count - (call.starts_thread ? FREE_FRAMES_FOR_A_THREAD : 0), 0);
    /* A longer time went to other processes, or to finding code, which happens once. */
    int64_t cost = LC_MIN(lc_now() - start, frames * MOST_NS_FOR_A_FRAME);
    thread->own.origin_debt_until = start + debt + TIME_FOR_EACH_WALKING * cost;
    errno = saved;
    return cached->origin;
}

uint16_t lc_origin_here(lc_agent_thread *thread, uint64_t call_key) {
    return origin_in(thread, (lc_dispatch_call){0}, call_key);
}

uint16_t lc_origin_of_dispatch(lc_agent_thread *thread, lc_dispatch_call call) {
    return origin_in(thread, call, call.region ? call.region : call.callee + LC_STACK_DEPTH());
}

uint16_t lc_origin_of_new_thread(void *(*routine)(void *)) {
    lc_agent_thread *creator = lc_thread_enter(NULL);
    if (!creator) return 0;
    uint16_t origin =
        origin_in(creator, (lc_dispatch_call){.starts_thread = true}, (uintptr_t)routine + LC_STACK_DEPTH());
    lc_thread_leave(creator);
    return origin;
}

void lc_origin_announce_start(const lc_agent_thread *thread) {
    lc_wire_thread_start *record = lc_channel_reserve(LC_WIRE_THREAD_START, sizeof *record, thread->tid);
    if (!record) return;
    record->tid = thread->tid;
    record->origin = thread->started_by;
    lc_channel_send(record);
}

void lc_set_pool_origin(lc_origin_kind pool, lc_dispatch_call call) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    uint16_t origin = lc_origin_of_dispatch(thread, call);
    /* Every worker reads these, so they are written only when they change. */
    if (latest[pool] != origin) latest[pool] = origin;
    lc_thread_leave(thread);
}

void lc_origins_of(const lc_agent_thread *thread, lc_stack_trace trace, uint16_t by_kind[LC_ORIGIN_KINDS]) {
    for (int kind = 0; kind < LC_ORIGIN_KINDS; kind++) by_kind[kind] = latest[kind];
    uint16_t origin = lc_task_origin();
    LC_FOR_EACH_FEATURE (i) {
        if (!origin && lc_features[i]->origin_of_sample) origin = lc_features[i]->origin_of_sample(thread, &trace);
    }
    by_kind[LC_ORIGIN_TASK] = origin;
}
