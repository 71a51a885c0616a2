/* Finds out, from outside, which locks a blocked thread holds and which one it waits for. The agent's note on the
   thread says both (wire/locks.h). Without an agent, the futex that it sleeps on may be a mutex, which names its owner.
 */
#ifndef LC_RECORD_OUTSIDE_WAITS_LOCK_WATCH_H
#define LC_RECORD_OUTSIDE_WAITS_LOCK_WATCH_H

#include <sys/types.h>

#include "arch/blocked.h"
#include "base/array.h"
#include "base/map.h"
#include "wire/session.h"

/* The futexes of one process that have been seen to belong to locks. Zeroed to start with. */
typedef struct {
    lc_map rows; /* by the futex's address: an index, plus one */
    LC_ARRAY(uint64_t) locks;
} lc_known_futexes;

/* What is known of one wait. */
typedef struct {
    pid_t pid;
    lc_thread_note note; /* zeroed if there is none */
    lc_lock_state state;
    uint64_t mutex;  /* whose owner is followed, or 0 */
    uint16_t origin; /* of the work that the thread does for a pool, or 0 */
} lc_lock_watch;

/* The address of the thread's note, or 0. Keep it: a later thread may take its place in the session's table. */
uint64_t lc_find_thread_note(const lc_session *session, pid_t pid, pid_t tid);

/* For a thread that has just been found blocked. If `*note` no longer leads to its note, that becomes 0. */
lc_lock_watch lc_watch_locks(uint64_t *note, lc_known_futexes *futexes, pid_t pid, pid_t tid, const lc_blocked *blocked,
                             int64_t time);
/* For each later look that finds it in the same wait. False, with nothing changed, if the mutex has a new owner: send
   the wait so far, and then call lc_watch_new_owner. */
bool lc_watch_again(lc_lock_watch *watch, int64_t time);
void lc_watch_new_owner(lc_lock_watch *watch, int64_t time);

void lc_known_futexes_free(lc_known_futexes *futexes);

#endif
