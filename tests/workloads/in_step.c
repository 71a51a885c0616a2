/* in_step MODE [ROUNDS]: loops that keep step with the clock, and so with a sampler that has a fixed rhythm.
   busy     Each millisecond, `first` and `second` take half each.
   paced    It wakes every 8 ms, just after a tick, and `first` and `second` take half each of the next 2 ms.
   ticked   As `paced`, but it wakes so late that each round meets one tick, in `first`.
   kernel   As `paced`, but `long_read` and `short_read` are in the kernel and `first` computes. It prints the CPU time
            of each, and fails if a read comes back short or a sleep is broken off.
   mixed    As `kernel`, with no pauses.
   polls    As `paced`, and then it waits in calls that work in the kernel first. It fails if one is broken off. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

enum { MS = 1000000, SECOND = 1000 * MS };

static char bytes[300000];

INLINE long now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

INLINE void spin_until(long time) {
    while (now(CLOCK_MONOTONIC) < time) BURN(20);
}

static NOINLINE void first(long until) {
    spin_until(until);
}

static NOINLINE void second(long until) {
    spin_until(until);
}

static NOINLINE void long_read(int fd) {
    if (read(fd, bytes, sizeof bytes) != sizeof bytes) exit(2);
}

static NOINLINE void short_read(int fd) {
    if (read(fd, bytes, sizeof bytes / 3) != sizeof bytes / 3) exit(2);
}

static void sleep_until(long time) {
    if (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){time / SECOND, time % SECOND}, NULL))
        exit(3);
}

static void read_and_compute(int fd, long used[3]) {
    long start = now(CLOCK_THREAD_CPUTIME_ID);
    long_read(fd);
    long after_long = now(CLOCK_THREAD_CPUTIME_ID);
    short_read(fd);
    long after_short = now(CLOCK_THREAD_CPUTIME_ID);
    first(now(CLOCK_MONOTONIC) + MS / 2);
    used[0] += after_long - start;
    used[1] += after_short - after_long;
    used[2] += now(CLOCK_THREAD_CPUTIME_ID) - after_short;
}

static NOINLINE void poll_many_times(void) {
    static struct pollfd silent[1000];
    int ends[2];
    if (pipe(ends)) exit(2);
    for (size_t i = 0; i < sizeof silent / sizeof *silent; i++) silent[i] = (struct pollfd){ends[0], POLLIN, 0};
    for (int i = 0; i < 4000; i++)
        if (ppoll(silent, sizeof silent / sizeof *silent, &(struct timespec){0, MS / 20}, NULL)) exit(3);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "busy";
    int fd = open("/dev/urandom", O_RDONLY);
    long used[3] = {0}, time = now(CLOCK_MONOTONIC_COARSE) + (strcmp(mode, "ticked") == 0 ? -MS / 2 : MS / 4);
    for (long round = arg_or(argc, argv, 2, 500); round > 0; round--) {
        if (strcmp(mode, "busy") == 0) {
            first(time += MS / 2);
            second(time += MS / 2);
            continue;
        }
        if (strcmp(mode, "mixed") != 0) sleep_until(time += 8L * MS);
        if (strcmp(mode, "paced") != 0 && strcmp(mode, "ticked") != 0 && strcmp(mode, "polls") != 0) {
            read_and_compute(fd, used);
            continue;
        }
        first(now(CLOCK_MONOTONIC) + MS);
        second(now(CLOCK_MONOTONIC) + MS);
    }
    if (strcmp(mode, "polls") == 0) poll_many_times();
    printf("{\"long_read\": %ld, \"short_read\": %ld, \"first\": %ld}\n", used[0], used[1], used[2]);
}
