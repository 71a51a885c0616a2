/* Usage: zones SCENE [COUNT]. Each scene's comment states its truth. */
#include <linecost.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static long count;

static NOINLINE void inner(long size) {
    LC_ZONE("SOLVER", "inner");
    LC_ZONE_SIZE(size);
    LC_ZONE_TEXT("first");
    LC_ZONE_TEXT("second");
    LC_ZONE_COLOR(0xd04040);
    BURN_SECONDS(0.03);
}

static NOINLINE void save(void) {
    LC_ZONE("IO", "save");
    LC_ZONE_TEXT("checkpoint");
    BURN_SECONDS(0.1);
}

/* Of 0.6 s of CPU time, `inner` has 0.3 in ten calls of sizes 1 to 10, and `outer`, `save` and no zone 0.1 each. */
static void nested(void) {
    BURN_SECONDS(0.1);
    LC_ZONE("SOLVER", "outer");
    for (long size = 1; size <= 10; size++) inner(size);
    BURN_SECONDS(0.1);
    save();
}

static void *tick(void *unused) {
    for (long i = 0; i < count; i++) {
        LC_ZONE("LOOP", "tick");
    }
    return unused;
}

/* COUNT zones. It prints the ns that each took. */
static void loop(void) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    tick(NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.2f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)count);
}

/* COUNT zones on each of 1,000 threads, which is more than there are lanes. */
static void threads(void) {
    for (int round = 0; round < 250; round++) {
        pthread_t ids[4];
        for (int i = 0; i < 4; i++) REQUIRE(pthread_create(&ids[i], NULL, tick, NULL) == 0);
        for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
    }
}

static void *wake_the_parent(void *unused) {
    usleep(300000);
    REQUIRE(kill(getppid(), SIGCONT) == 0);
    return unused;
}

/* The same, while the recorder gets no turn to free the lanes of those that end. */
static void unheard(void) {
    pthread_t waker;
    REQUIRE(pthread_create(&waker, NULL, wake_the_parent, NULL) == 0 && kill(getppid(), SIGSTOP) == 0);
    threads();
    pthread_join(waker, NULL);
}

/* COUNT zones in each of two processes, and one around the fork. */
static void forks(void) {
    LC_ZONE("LOOP", "around");
    pid_t child = fork();
    tick(NULL);
    if (child) waitpid(child, NULL, 0);
}

/* COUNT zones, and one that is open when the process is killed. */
static void killed(void) {
    LC_ZONE("LOOP", "doomed");
    tick(NULL);
    REQUIRE(raise(SIGKILL) == 0);
}

static jmp_buf out;

static NOINLINE void leap(void) {
    LC_ZONE("LOOP", "left");
    longjmp(out, 1);
}

/* `left` is jumped out of, inside `around`; `after` is inside neither. */
static void jumps(void) {
    {
        LC_ZONE("LOOP", "around");
        if (!setjmp(out)) leap();
    }
    LC_ZONE("LOOP", "after");
    BURN_SECONDS(0.05);
}

static sigjmp_buf out_of_handler;
static volatile sig_atomic_t alarms;

static void on_alarm(int number) {
    (void)number;
    if (++alarms % 2) {
        LC_ZONE("LOOP", "handler");
    } else {
        siglongjmp(out_of_handler, 1);
    }
}

static void spin(void) {
    LC_ZONE("LOOP", "spin");
}

/* Handlers interrupt zones, with zones of their own and with jumps. COUNT zones follow. */
static void interrupts(void) {
    spin();
    on_alarm(0);
    REQUIRE(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL) == 0);
    (void)sigsetjmp(out_of_handler, 1);
    if (alarms < 100) {
        for (sig_atomic_t seen = -1;; spin())
            if (seen != alarms) seen = alarms, ualarm(200, 0);
    }
    tick(NULL);
}

/* 0.2 s asleep in a zone, and as long outside it. */
static void sleeps(void) {
    usleep(200000);
    LC_ZONE("IO", "nap");
    usleep(200000);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"nested", nested},  {"loop", loop},   {"threads", threads}, {"forks", forks},
                  {"killed", killed},  {"jumps", jumps}, {"sleeps", sleeps},   {"interrupts", interrupts},
                  {"unheard", unheard}};
    count = arg_or(argc, argv, 2, 100);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (argc > 1 && strcmp(argv[1], scenes[i].name) == 0) scenes[i].play();
}
