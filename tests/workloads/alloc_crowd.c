/* Usage: alloc_crowd THREADS [ROUNDS]. The threads have small stacks. Truth, for each of them:
     churning(): ROUNDS (default 1,000) calls of 64 bytes, each freed at once, while all other threads do the same
     holding():  30,000 bytes, which all threads hold at once; that is the peak. The next thread frees them.
     leaking():  100 bytes that are never freed, after the peak
   Then main's later() holds 90% of that peak by itself. */
#include <pthread.h>

#include "burn.h"

enum { MOST_THREADS = 4000, HELD = 30000 };

static pthread_barrier_t all;
static void *volatile held[MOST_THREADS], *volatile kept;
static long count, rounds;

NOINLINE void churning(void) {
    for (long i = 0; i < rounds; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
}

NOINLINE void holding(long number) {
    held[number] = malloc(HELD);
}

NOINLINE void leaking(void) {
    kept = malloc(100);
}

NOINLINE void later(void) {
    kept = malloc(count * HELD / 10 * 9);
    free(kept);
    kept = NULL;
}

static void *work(void *argument) {
    long number = (long)argument;
    pthread_barrier_wait(&all);
    churning();
    pthread_barrier_wait(&all);
    holding(number);
    pthread_barrier_wait(&all);
    free(held[(number + 1) % count]);
    leaking();
    return NULL;
}

int main(int argc, char **argv) {
    static pthread_t threads[MOST_THREADS];
    count = arg_or(argc, argv, 1, 2), rounds = arg_or(argc, argv, 2, 1000);
    pthread_attr_t small;
    REQUIRE(count <= MOST_THREADS && !pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 65536));
    pthread_barrier_init(&all, NULL, count);
    for (long i = 0; i < count; i++) REQUIRE(pthread_create(&threads[i], &small, work, (void *)i) == 0);
    for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
    later();
}
