/* Usage: crowd THREADS. Each thread works for 50 ms. Then, while all of them live, it prints its resident KB. */
#include <pthread.h>
#include <string.h>

#include "burn.h"

static pthread_barrier_t barrier;

static void *work(void *unused) {
    BURN_SECONDS(0.05);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(int argc, char **argv) {
    long count = arg_or(argc, argv, 1, 1);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    pthread_t thread;
    for (long i = 0; i < count; i++) REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);
    pthread_barrier_wait(&barrier);
    FILE *summary = fopen("/proc/self/smaps_rollup", "r");
    REQUIRE(summary);
    for (char line[256]; fgets(line, sizeof line, summary);)
        if (strncmp(line, "Rss:", 4) == 0) printf("%ld\n", strtol(line + 4, NULL, 10));
}
