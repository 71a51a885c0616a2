#include "wire/session.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"

bool lc_session_recorder_lives(const lc_session *session) {
    /* A mutex starts with its futex word, whose bits the kernel defines. */
    uint32_t word = atomic_load((const _Atomic uint32_t *)&session->recorder_life);
    return (word & FUTEX_TID_MASK) && !(word & FUTEX_OWNER_DIED);
}

bool lc_session_is_recording(const lc_session *session) {
    return atomic_load(&session->state) == LC_SESSION_RECORDING && lc_session_recorder_lives(session);
}

void lc_session_ring_doorbell(lc_session *session) {
    atomic_fetch_add(&session->doorbell, 1);
    lc_announce_change(&session->doorbell);
}

void lc_wait_for_change(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds) {
    struct timespec limit = {nanoseconds / LC_SECOND, nanoseconds % LC_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &limit);
}

void lc_announce_change(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

uint64_t lc_pid_namespace(void) {
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}
