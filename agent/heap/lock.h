/* A lock that is held for nanoseconds and is rarely wanted by two threads at once. It keeps errno. */
#ifndef LC_AGENT_HEAP_LOCK_H
#define LC_AGENT_HEAP_LOCK_H

#include "arch/arch.h"

#include LC_ARCH_HEADER(atomics.h)

/* Zeroed while it is free. */
typedef struct {
    _Atomic uint32_t is_held;
    _Atomic bool has_sleepers, is_abandoned;
} lc_lock;

/* Signal-safe. */
static inline bool lc_lock_try(lc_lock *lock) {
    if (LC_UNLIKELY(atomic_load_explicit(&lock->is_held, memory_order_relaxed))) return false;
    if (!lc_is_only_thread()) return !atomic_exchange_explicit(&lock->is_held, 1, memory_order_acquire);
    atomic_store_explicit(&lock->is_held, 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

bool lc_lock_wait(lc_lock *lock);
void lc_lock_wake(lc_lock *lock);

/* False if its holder seems to have gone: a handler of the program's can jump out of a hook. */
static inline bool lc_lock_take(lc_lock *lock) {
    return LC_LIKELY(lc_lock_try(lock)) || lc_lock_wait(lock);
}

/* Signal-safe. */
static inline void lc_lock_release(lc_lock *lock) {
    atomic_store_explicit(&lock->is_held, 0, memory_order_release);
    if (LC_UNLIKELY(atomic_load_explicit(&lock->has_sleepers, memory_order_relaxed))) lc_lock_wake(lock);
}

/* Tries for as long as a holder that is running would need. Signal-safe. */
bool lc_lock_try_briefly(lc_lock *lock);

/* How many holders are waiting for the recorder, which may take any time. No lock is given up on meanwhile. */
extern _Atomic uint32_t lc_blocked_lock_holders __attribute__((visibility("hidden")));

#endif
