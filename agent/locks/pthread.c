#include "agent/locks/pthread.h"

#include <errno.h>

#include "agent/locks/notes.h"

/* Each with the mode in which it takes its lock. */
#define ACQUIRERS(X)                                                                                                   \
    X(pthread_mutex_lock, 0)                                                                                           \
    X(pthread_mutex_trylock, 0)                                                                                        \
    X(pthread_mutex_timedlock, 0)                                                                                      \
    X(pthread_mutex_clocklock, 0)                                                                                      \
    X(pthread_rwlock_wrlock, 0)                                                                                        \
    X(pthread_rwlock_trywrlock, 0)                                                                                     \
    X(pthread_rwlock_timedwrlock, 0)                                                                                   \
    X(pthread_rwlock_clockwrlock, 0)                                                                                   \
    X(pthread_rwlock_rdlock, LC_LOCK_SHARED)                                                                           \
    X(pthread_rwlock_tryrdlock, LC_LOCK_SHARED)                                                                        \
    X(pthread_rwlock_timedrdlock, LC_LOCK_SHARED)                                                                      \
    X(pthread_rwlock_clockrdlock, LC_LOCK_SHARED)
#define RELEASERS(X) X(pthread_mutex_unlock) X(pthread_rwlock_unlock)
#define CONDITION_WAITS(X) X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait)

/* The hooks pass on as many words as the longest of their kind takes. The others ignore the rest. */
typedef int acquirer(uint64_t lock, uint64_t second, uint64_t third);
typedef int releaser(uint64_t lock);
typedef int condition_wait(uint64_t condition, uint64_t mutex, uint64_t third, uint64_t fourth);

/* A robust mutex is also acquired when its owner has died. */
#define DEFINE_ACQUIRER(name, mode)                                                                                    \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(uint64_t lock, uint64_t second, uint64_t third) {                                         \
        lc_thread_note *note = lc_own_note();                                                                          \
        if (LC_UNLIKELY(!note)) return ((acquirer *)original_##name.function)(lock, second, third);                    \
        note->awaited = lock | (mode);                                                                                 \
        int failure = ((acquirer *)original_##name.function)(lock, second, third);                                     \
        note->awaited = 0;                                                                                             \
        if (LC_LIKELY(!failure) || failure == EOWNERDEAD) lc_note_acquired(note, lock | (mode));                       \
        return failure;                                                                                                \
    }

#define DEFINE_RELEASER(name)                                                                                          \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(uint64_t lock) {                                                                          \
        lc_thread_note *note = lc_own_note();                                                                          \
        if (LC_LIKELY(note)) lc_note_released(note, lock);                                                             \
        return ((releaser *)original_##name.function)(lock);                                                           \
    }

/* It gives up the mutex meanwhile, and in the end waits for it. The recorder sees which of the two it is blocked on. */
#define DEFINE_CONDITION_WAIT(name)                                                                                    \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(uint64_t condition, uint64_t mutex, uint64_t third, uint64_t fourth) {                    \
        lc_thread_note *note = lc_own_note();                                                                          \
        if (!note) return ((condition_wait *)original_##name.function)(condition, mutex, third, fourth);               \
        lc_note_released(note, mutex);                                                                                 \
        note->awaited = mutex;                                                                                         \
        int failure = ((condition_wait *)original_##name.function)(condition, mutex, third, fourth);                   \
        note->awaited = 0;                                                                                             \
        if (failure != EPERM && failure != ENOTRECOVERABLE) lc_note_acquired(note, mutex);                             \
        return failure;                                                                                                \
    }

ACQUIRERS(DEFINE_ACQUIRER)
RELEASERS(DEFINE_RELEASER)
CONDITION_WAITS(DEFINE_CONDITION_WAIT)

#define ACQUIRER_ROW(name, mode) LC_HOOK_ROW(name)

const lc_hook lc_pthread_lock_hooks[] = {ACQUIRERS(ACQUIRER_ROW) RELEASERS(LC_HOOK_ROW)
                                             CONDITION_WAITS(LC_HOOK_ROW){0}};
