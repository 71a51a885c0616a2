#include "agent/locks/notes.h"

#include <string.h>

#include "agent/locks/pthread.h"
#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "base/memory.h"

lc_thread_data lc_thread_note_data = {.size = sizeof(lc_thread_note)};

__attribute__((noinline)) void lc_note_remove(lc_thread_note *note, uint64_t lock) {
    uint32_t count = LC_MIN(note->count, (uint32_t)LC_MOST_HELD_LOCKS), at = count;
    while (at && (note->held[at - 1] ^ lock) & ~(uint64_t)LC_LOCK_MODES) at--;
    if (!at) return;
    for (; at < count; at++) note->held[at - 1] = note->held[at];
    note->count = count - 1;
}

static bool read_own_memory(void *unused, uint64_t address, void *bytes, size_t size) {
    (void)unused;
    memcpy(bytes, lc_pointer_to(address), size);
    return true;
}

lc_lock_state lc_own_locks(const lc_agent_thread *thread) {
    lc_lock_state state = {0};
    lc_list_held_locks(lc_note_of(thread), read_own_memory, NULL, &state);
    return state;
}

void lc_send_locks(lc_agent_thread *thread, int64_t time, uint64_t awaited) {
    lc_lock_state state = lc_own_locks(thread);
    state.awaited = awaited;
    if ((!state.count && !awaited) || !lc_announce_thread(thread)) return;
    lc_wire_locks *record = lc_channel_reserve(LC_WIRE_LOCKS, sizeof *record, thread->tid);
    if (!record) return;
    record->thread = thread->own.serial;
    record->time = time;
    record->state = state;
    lc_channel_send(record);
}

static void publish_note(lc_agent_thread *thread) {
    lc_session *session = lc_channel_session();
    if (!session->wall_since) return;
    lc_thread_note *note = lc_note_of(thread);
    note->tid = thread->tid;
    note->origin = (uintptr_t)thread->worker_origin;
    _Atomic uint64_t *place = &session->thread_notes[note->tid % LC_THREAD_NOTES];
    if (*place != (uintptr_t)note) *place = (uintptr_t)note;
}

static void before_cpu_sample(lc_agent_thread *thread, int64_t time) {
    if (!lc_channel_session()->wall_since) return;
    /* A newer thread may have taken its place in the table. */
    publish_note(thread);
    uint64_t awaited = lc_note_of(thread)->awaited;
    lc_send_locks(thread, time, awaited & LC_LOCK_SPINS ? awaited : 0);
}

static void hook_locks(void) {
    if (lc_channel_session()->wall_since) lc_hooks_install((const lc_hook *[]){lc_pthread_lock_hooks, NULL});
}

const lc_feature lc_locks_feature = {
    .on[LC_BEFORE_START] = hook_locks,
    .thread_data = &lc_thread_note_data,
    .on_thread_start = publish_note,
    .before_cpu_sample = before_cpu_sample,
};
