#include "agent/heap/lock.h"

#include <errno.h>

#include "os/clock.h"
#include "wire/session.h"

/* Releasing has no fence, so it can miss a thread that is just falling asleep. A nap therefore has an end.
   Naps are counted, not seconds, because the whole process may be stopped for any length of time. */
#define NAP (10 * LC_MILLISECOND)
enum { MOST_NAPS = 1000, SPIN_NS = 2000 };

_Atomic uint32_t lc_blocked_lock_holders;

bool lc_lock_try_briefly(lc_lock *lock) {
    if (lc_lock_try(lock)) return true;
    for (int64_t until = lc_now() + SPIN_NS; lc_now() < until;)
        if (lc_lock_try(lock)) return true;
    return false;
}

__attribute__((noinline)) bool lc_lock_wait(lc_lock *lock) {
    int saved = errno;
    bool is_taken;
    for (int naps = 0; !(is_taken = lc_lock_try_briefly(lock)) && !lock->is_abandoned;) {
        lock->has_sleepers = true;
        errno = 0;
        lc_wait_for_change(&lock->is_held, 1, NAP);
        naps = errno == ETIMEDOUT ? naps + !lc_blocked_lock_holders : errno == EINTR ? naps : 0;
        if (naps == MOST_NAPS) lock->is_abandoned = lock->has_sleepers = true;
    }
    errno = saved;
    return is_taken;
}

__attribute__((noinline)) void lc_lock_wake(lc_lock *lock) {
    int saved = errno;
    lock->has_sleepers = lock->is_abandoned = false;
    lc_announce_change(&lock->is_held);
    errno = saved;
}
