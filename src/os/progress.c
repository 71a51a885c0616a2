#include "os/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/clock.h"

#define BETWEEN_LINES (250 * LC_MILLISECOND)

struct lc_progress {
    const char *doing;
    _Atomic size_t done, total;
    sem_t ended;
    pthread_t thread;
};

static int ends_within(lc_progress *progress, int64_t pause) {
    int64_t until = lc_clock_read(CLOCK_REALTIME) + pause;
    return sem_timedwait(&progress->ended, &(struct timespec){until / LC_SECOND, until % LC_SECOND}) == 0;
}

/* The cursor is left at the start of the line, so that a message that comes meanwhile replaces it. */
static void *show(void *argument) {
    lc_progress *progress = argument;
    int64_t start = lc_now();
    int width = 0;
    for (int64_t pause = LC_SECOND; !ends_within(progress, pause); pause = BETWEEN_LINES) {
        char count[64] = "";
        if (progress->total) (void)snprintf(count, sizeof count, " %zu of %zu,", progress->done, progress->total);
        if (tcgetpgrp(STDERR_FILENO) == getpgrp())
            width =
                dprintf(STDERR_FILENO, "%s...%s %d s\r", progress->doing, count, (int)((lc_now() - start) / LC_SECOND));
    }
    if (width > 0) dprintf(STDERR_FILENO, "%*s\r", width, "");
    return NULL;
}

lc_progress *lc_progress_begin(const char *doing) {
    if (!isatty(STDERR_FILENO)) return NULL;
    lc_progress *progress = lc_alloc(1, sizeof *progress);
    progress->doing = doing;
    sem_init(&progress->ended, 0, 0);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(&progress->thread, NULL, show, progress);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure) return progress;
    free(progress);
    return NULL;
}

void lc_progress_count(lc_progress *progress, size_t done, size_t total) {
    if (!progress) return;
    progress->done = done;
    progress->total = total;
}

void lc_progress_end(lc_progress *progress) {
    if (!progress) return;
    sem_post(&progress->ended);
    pthread_join(progress->thread, NULL);
    free(progress);
}
