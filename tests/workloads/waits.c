/* Of the wall time of its main thread, `sleeping` has 60% in long waits, `napping` 30% in very short ones, and
   `computing` 10%. A second thread never runs again after its start. It fails if a call is interrupted. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

NOINLINE int sleeping(void) {
    return usleep(120000) != 0;
}

NOINLINE int napping(void) {
    int failed = 0;
    for (double end = now() + 0.06; now() < end;) failed |= usleep(50);
    return failed;
}

NOINLINE void computing(void) {
    for (double end = now() + 0.02; now() < end;) BURN(10000);
}

static void *forgotten(void *unused) {
    pause();
    _exit(unused ? 2 : 1);
}

int main(void) {
    pthread_t thread;
    int failed = pthread_create(&thread, NULL, forgotten, NULL);
    for (int i = 0; i < 10; i++) {
        failed |= sleeping();
        failed |= napping();
        computing();
    }
    return failed != 0;
}
