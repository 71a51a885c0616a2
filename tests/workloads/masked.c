/* Truth: masks_itself() and born_masked() take half each. Both run with every signal blocked, and none is pending. */
#include <pthread.h>
#include <signal.h>

#include "burn.h"

static void require_all_blocked(void) {
    sigset_t mask, all;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number <= SIGRTMAX; number++)
        REQUIRE(sigismember(&mask, number) || number == SIGKILL || number == SIGSTOP ||
                (number > SIGSYS && number < SIGRTMIN));
    sigfillset(&all);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
}

NOINLINE void *born_masked(void *unused) {
    BURN_SECONDS(0.4);
    require_all_blocked();
    return unused;
}

NOINLINE void masks_itself(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    BURN_SECONDS(0.4);
    require_all_blocked();
}

int main(void) {
    masks_itself();
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, born_masked, NULL) == 0);
    pthread_join(thread, NULL);
}
