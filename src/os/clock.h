/* Clocks, in nanoseconds. */
#ifndef LC_OS_CLOCK_H
#define LC_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#define LC_MICROSECOND INT64_C(1000)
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

/* The kernel's tick, on which it looks at CPU timers and splits user from system time. */
static inline int64_t lc_kernel_tick(void) {
    struct timespec tick;
    return clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 ? lc_nanoseconds(tick) : 4 * LC_MILLISECOND;
}

/* The first two advance by whole ticks. */
typedef enum { LC_CPU_USER_AND_SYSTEM, LC_CPU_USER, LC_CPU_EXACT } lc_cpu_clock;

/* A CPU clock of a thread in this process, by the kernel's own numbering. Thread 0 is the caller. */
static inline clockid_t lc_thread_clock(uint32_t tid, lc_cpu_clock kind) {
    return (clockid_t)(~tid << 3 | 4 | kind);
}

static inline clockid_t lc_process_clock(uint32_t pid, lc_cpu_clock kind) {
    return (clockid_t)(~pid << 3 | kind);
}

#endif
