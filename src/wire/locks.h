/* Which locks a thread holds, and which one it waits for. Under --wall the agent keeps a note on each thread, in the
   program's own memory. It reads the note when it takes a sample, and the recorder reads it from outside while the
   thread is blocked. Signal-safe. */
#ifndef LC_WIRE_LOCKS_H
#define LC_WIRE_LOCKS_H

#include <stdbool.h>

#include "wire/records.h"

enum { LC_MOST_HELD_LOCKS = 8, LC_CONTENDED_LOCKS = 32, LC_THREAD_NOTES = 1024 };

/* A lock is known by its address, whose low bits are free for these. */
enum {
    LC_LOCK_SHARED = 1, /* it is held, or wanted, for reading */
    LC_LOCK_SPINS = 2,  /* of one that is wanted: the thread may be waiting even while it runs */
    LC_LOCK_MODES = 3,
    LC_UNNAMED_LOCK = 4, /* stands for all of a runtime's locks whose addresses are not known */
};

/* A runtime's lock is known by the low half of its address, which fits in the list of suspended tasks. */
static inline uint32_t lc_task_lock_name(uint64_t address) {
    return (uint32_t)address;
}

/* Addresses in the program, for a runtime whose locks belong to tasks and cannot be hooked. Zeroed on other threads. */
typedef struct {
    uint64_t depth;       /* of an int32_t: how many locks the running task holds */
    uint64_t task;        /* of a word that points into the running task */
    uint64_t task_offset; /* by this many bytes */
    uint64_t
        contended; /* of LC_CONTENDED_LOCKS words: locks that were waited for, each of which starts with its owner */
} lc_task_locks;

typedef struct {
    uint32_t tid, count;
    uint64_t awaited; /* or 0 */
    uint64_t held[LC_MOST_HELD_LOCKS];
    uint64_t origin;      /* for a pool's worker: the address of the number of its work's origin; or 0 */
    uint16_t last_region; /* the origin of the last parallel region that it opened, or 0 */
    lc_task_locks task_locks;
} lc_thread_note;

typedef struct {
    uint64_t awaited; /* or 0 */
    uint64_t held[LC_MOST_HELD_LOCKS];
    uint32_t count;
    /* A mutex names its owner. This is its tid, or 0, and when it was first and last seen there, on CLOCK_MONOTONIC. */
    uint32_t owner;
    int64_t owned_from, owned_until;
} lc_lock_state;

/* It comes before the thread's sample of this time, if that has anything to do with locks. */
typedef struct {
    lc_wire_head head;
    uint32_t thread;
    int64_t time;
    lc_lock_state state;
} lc_wire_locks;

/* Copies memory of the thread's process, or returns false. */
typedef bool lc_note_reader(void *context, uint64_t address, void *bytes, size_t size);

/* Fills in `held` and `count`. */
void lc_list_held_locks(const lc_thread_note *note, lc_note_reader *read, void *context, lc_lock_state *state);

#endif
