/* Clocks, in nanoseconds. */
#ifndef LC_OS_CLOCK_H
#define LC_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#define LC_MILLISECOND INT64_C(1000000)
#define LC_SECOND INT64_C(1000000000)

static inline int64_t lc_nanoseconds(struct timespec time) {
    return time.tv_sec * LC_SECOND + time.tv_nsec;
}

/* 0 if the clock cannot be read, as when its process has ended. */
static inline int64_t lc_clock_read(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? lc_nanoseconds(time) : 0;
}

static inline int64_t lc_now(void) {
    return lc_clock_read(CLOCK_MONOTONIC);
}

#endif
