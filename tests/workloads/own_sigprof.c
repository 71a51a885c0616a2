/* Truth: its SIGPROF handler gets its own signals and no others. The time is in with_handler() and with_timer(). */
#include <signal.h>
#include <sys/time.h>

#include "burn.h"

static volatile sig_atomic_t calls;

static void count(int number) {
    calls += number == SIGPROF;
}

NOINLINE void with_handler(void) {
    BURN_SECONDS(0.4);
}

NOINLINE void with_timer(void) {
    BURN_SECONDS(0.4);
}

int main(void) {
    REQUIRE(signal(SIGPROF, count) == SIG_DFL);
    with_handler();
    REQUIRE(calls == 0);
    REQUIRE(raise(SIGPROF) == 0 && calls == 1);

    struct timeval period = {.tv_usec = 20000};
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    with_timer();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    REQUIRE(calls >= 5 && calls <= 45); /* about 20 */

    struct sigaction action;
    REQUIRE(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == count);
}
