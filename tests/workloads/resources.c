/* Truth: what it prints of its descriptors, limits and signals is the same with a profiler as without. Its time is in
   after_closing(), which runs once it has closed every descriptor that it does not know, as daemons do. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "burn.h"

enum { THREADS = 8 };

static pthread_barrier_t barrier;

static void print_signals(void) {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0) continue;
        if (sigismember(&mask, number)) printf("signal %d is blocked\n", number);
        if (action.sa_handler == SIG_IGN) printf("signal %d is ignored\n", number);
        if (action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL) printf("signal %d is handled\n", number);
    }
}

static void print_descriptors(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    printf("limit %lu of %lu\n", limit.rlim_cur, limit.rlim_max);
    int first = open("/dev/null", O_RDONLY), count = 1;
    while (dup(first) >= 0) count++;
    printf("%d free, from %d\n", count, first);
}

static void *idle(void *unused) {
    BURN(5000000);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

NOINLINE void after_closing(void) {
    BURN_SECONDS(0.3);
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) REQUIRE(pthread_create(&threads[i], NULL, idle, NULL) == 0);
    pthread_barrier_wait(&barrier);
    print_signals();
    print_descriptors();

    /* Its own file now takes every number, and the threads' ends must close none of them. */
    closefrom(3);
    int first = open("/dev/null", O_RDONLY), last = first;
    for (int fd; (fd = dup(first)) >= 0;) last = fd;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    after_closing();
    for (int fd = first; fd <= last; fd++) REQUIRE(fcntl(fd, F_GETFL) >= 0);
}
