/* Known amounts of CPU work, for programs whose true profile is known. */
#ifndef BURN_H
#define BURN_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* n dependent multiply-adds, all on the line that uses the macro. */
#define BURN(n)                                                                                                        \
    do {                                                                                                               \
        unsigned long x_ = 1;                                                                                          \
        for (long i_ = (n); i_ > 0; i_--) {                                                                            \
            x_ = x_ * 6364136223846793005UL + 1;                                                                       \
            __asm__ volatile("" : "+r"(x_));                                                                           \
        }                                                                                                              \
    } while (0)
/* From half to one and a half times n. Equal rounds would, on some machine, keep step with the sampler. */
#define VARIED(n, round) ((n) / 2 + (long)(round) % (n) * ((round) % (n)) * 7919 % (n))
/* Repeats a statement until the thread has used that much more CPU time. */
#define FOR_SECONDS(seconds) for (double end_ = cpu_seconds() + (seconds); cpu_seconds() < end_;)
#define BURN_SECONDS(seconds) FOR_SECONDS(seconds) BURN(1000000)

/* Placed after a call, stops the compiler from turning it into a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")
#define NOINLINE __attribute__((noinline, noipa))
#define INLINE static inline __attribute__((always_inline))

#define REQUIRE(condition)                                                                                             \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static inline double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static inline long arg_or(int argc, char **argv, int i, long fallback) {
    return argc > i ? strtol(argv[i], NULL, 10) : fallback;
}

#endif
