#include "runtimes/openmp/agent/locks.h"

#include "agent/locks/notes.h"
#include "agent/support/channel.h"

/* These only give addresses to the two locks of gcc's that have none. */
static uint64_t unnamed_critical, atomic_fallback;

/* Each with its lock, in terms of its arguments. A name that ends in an underscore is Fortran's. */
#define ACQUIRERS(X)                                                                                                   \
    X(GOMP_critical_start, (uintptr_t)&unnamed_critical)                                                               \
    X(GOMP_critical_name_start, first)                                                                                 \
    X(GOMP_atomic_start, (uintptr_t)&atomic_fallback)                                                                  \
    X(__kmpc_critical, third)                                                                                          \
    X(__kmpc_critical_with_hint, third)                                                                                \
    X(omp_set_lock, first) X(omp_set_lock_, first) X(omp_set_nest_lock, first) X(omp_set_nest_lock_, first)
#define TESTERS(X)                                                                                                     \
    X(omp_test_lock, first) X(omp_test_lock_, first) X(omp_test_nest_lock, first) X(omp_test_nest_lock_, first)
#define RELEASERS(X)                                                                                                   \
    X(GOMP_critical_end, (uintptr_t)&unnamed_critical)                                                                 \
    X(GOMP_critical_name_end, first)                                                                                   \
    X(GOMP_atomic_end, (uintptr_t)&atomic_fallback)                                                                    \
    X(__kmpc_end_critical, third)                                                                                      \
    X(omp_unset_lock, first) X(omp_unset_lock_, first) X(omp_unset_nest_lock, first) X(omp_unset_nest_lock_, first)

/* The hooks pass on as many words as the longest of these functions takes. The others ignore the rest. */
#define PARAMETERS uint64_t first, uint64_t second, uint64_t third, uint64_t fourth
#define CALL_ORIGINAL(name) ((int (*)(PARAMETERS))original_##name.function)(first, second, third, fourth)

/* One of these functions may call another for the same lock, which must then be noted only once. */
#define DEFINE_TAKER(name, lock, always_succeeds)                                                                      \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(PARAMETERS) {                                                                             \
        lc_thread_note *note = lc_own_note();                                                                          \
        if (LC_UNLIKELY(!note || note->awaited == ((lock) | LC_LOCK_SPINS))) return CALL_ORIGINAL(name);               \
        note->awaited = (lock) | LC_LOCK_SPINS;                                                                        \
        int result = CALL_ORIGINAL(name);                                                                              \
        note->awaited = 0;                                                                                             \
        if ((always_succeeds) || result) lc_note_acquired(note, lock);                                                 \
        return result;                                                                                                 \
    }
#define DEFINE_ACQUIRER(name, lock) DEFINE_TAKER(name, lock, true)
#define DEFINE_TESTER(name, lock) DEFINE_TAKER(name, lock, false)

#define DEFINE_RELEASER(name, lock)                                                                                    \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(PARAMETERS) {                                                                             \
        lc_thread_note *note = lc_own_note();                                                                          \
        if (LC_LIKELY(note)) lc_note_released(note, lock);                                                             \
        return CALL_ORIGINAL(name);                                                                                    \
    }

ACQUIRERS(DEFINE_ACQUIRER)
TESTERS(DEFINE_TESTER)
RELEASERS(DEFINE_RELEASER)

#define ROW(name, lock) LC_HOOK_ROW(name)

static const lc_hook hooks[] = {ACQUIRERS(ROW) TESTERS(ROW) RELEASERS(ROW){0}};

void lc_openmp_hook_locks(void) {
    if (lc_channel_session()->wall_since) lc_hooks_install((const lc_hook *[]){hooks, NULL});
}
