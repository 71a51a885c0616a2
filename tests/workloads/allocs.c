/* Truth: big() has 64 MiB before all else, which is the peak. Then each thread calls small() N times for 32 bytes,
   medium() N/10 times for 256, and leak() N/1000 times for 1000 that are never freed.
   Usage: allocs [N [THREADS]] */
#include <pthread.h>

#include "keep.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): on purpose */

static long rounds;

NOINLINE void small(void) {
    CHURN(1, 32);
    NO_TAIL_CALL();
}

NOINLINE void medium(void) {
    CHURN(1, 256);
    NO_TAIL_CALL();
}

NOINLINE void leak(void) {
    keep(malloc(1000));
}

NOINLINE void big(void) {
    CHURN(1, 64 << 20);
    NO_TAIL_CALL();
}

static void *work(void *unused) {
    for (long i = 0; i < rounds; i++) {
        small();
        if (i % 10 == 0) medium();
        if (i % 1000 == 0) leak();
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t others[16];
    long count = arg_or(argc, argv, 2, 1) - 1;
    REQUIRE(count < 16);
    rounds = arg_or(argc, argv, 1, 10000000);
    big();
    for (long i = 0; i < count; i++) pthread_create(&others[i], NULL, work, NULL);
    work(NULL);
    for (long i = 0; i < count; i++) pthread_join(others[i], NULL);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
