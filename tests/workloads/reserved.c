/* Usage: reserved THREADS [starved|zoned]. While all its threads live, after some work, it prints its address space in
   KB. Starved, it first takes all the address space that it may have, and then also works under 5,000 frames. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "burn.h"
#include "linecost.h"

enum { MOST_THREADS = 100, STACK_BYTES = 65536, PAGE = 4096 };

static pthread_barrier_t barrier;

static long reserved_bytes(void) {
    char text[128];
    FILE *sizes = fopen("/proc/self/statm", "r");
    REQUIRE(sizes && fgets(text, sizeof text, sizes) && fclose(sizes) == 0);
    return strtol(text, NULL, 10) * PAGE;
}

NOINLINE void descend(long depth, double seconds) {
    if (depth)
        descend(depth - 1, seconds);
    else
        BURN_SECONDS(seconds);
    NO_TAIL_CALL();
}

static void *work(void *unused) {
    descend(100, 0.01);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

/* The stack and the heap grow first, to what the rest of the run needs. */
static NOINLINE void starve(void) {
    volatile char room[1 << 19];
    for (size_t i = sizeof room; i; i -= PAGE) room[i - 1] = 0;
    rlim_t limit = reserved_bytes();
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
}

int main(int argc, char **argv) {
    static _Alignas(PAGE) char stacks[MOST_THREADS][STACK_BYTES];
    long count = arg_or(argc, argv, 1, 1);
    REQUIRE(count <= MOST_THREADS);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    int is_starved = argc > 2 && !strcmp(argv[2], "starved");
    if (is_starved) starve();
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_attr_t attributes;
        REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stacks[i], STACK_BYTES) == 0);
        REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0);
    }
    if (argc > 2 && !is_starved) {
        LC_ZONE("TEST", "descent");
        descend(1, 0.01);
    }
    descend(is_starved ? 5000 : 100, 0.1);
    pthread_barrier_wait(&barrier);
    printf("%ld\n", reserved_bytes() / 1024);
}
