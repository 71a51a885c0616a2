/* Keeps each thread's note of its locks (wire/locks.h), and sends it with the thread's samples. A hook only writes to
   its own thread's note, before and after it calls the original, so it cannot change who gets a lock. Signal-safe. */
#ifndef LC_AGENT_LOCKS_NOTES_H
#define LC_AGENT_LOCKS_NOTES_H

#include "agent/features.h"
#include "agent/sample/threads.h"
#include "agent/support/compiler.h"
#include "wire/locks.h"

extern lc_thread_data lc_thread_note_data;

static inline lc_thread_note *lc_note_of(const lc_agent_thread *thread) {
    return lc_thread_data_of(thread, &lc_thread_note_data);
}

/* NULL on a thread that is not sampled. */
static inline lc_thread_note *lc_own_note(void) {
    const lc_agent_thread *thread = lc_thread_self();
    return thread ? lc_note_of(thread) : NULL;
}

/* Takes any of the held locks off the list. Nothing happens if this one is not there. */
void lc_note_remove(lc_thread_note *note, uint64_t lock);

/* A full list loses its oldest lock, which some other thread may well have released. */
static inline void lc_note_acquired(lc_thread_note *note, uint64_t lock) {
    if (LC_UNLIKELY(note->count >= LC_MOST_HELD_LOCKS)) lc_note_remove(note, note->held[0]);
    uint32_t count = note->count;
    note->held[count % LC_MOST_HELD_LOCKS] = lock;
    atomic_signal_fence(memory_order_release);
    note->count = count + 1;
}

static inline void lc_note_released(lc_thread_note *note, uint64_t lock) {
    uint32_t count = note->count;
    if (LC_LIKELY(count && note->held[(count - 1) % LC_MOST_HELD_LOCKS] == lock))
        note->count = count - 1;
    else
        lc_note_remove(note, lock);
}

/* The locks that the calling thread holds. */
lc_lock_state lc_own_locks(const lc_agent_thread *thread);
/* For a thread that has entered, just before it sends its sample of this time. `awaited` may be 0. */
void lc_send_locks(lc_agent_thread *thread, int64_t time, uint64_t awaited);

#endif
