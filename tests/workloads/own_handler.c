/* own_handler [masked]: nearly all the time is in `handle`, the program's own signal handler, and none of that is in
   the kernel. With `masked`, the handler's mask has every bit set, those that the C library keeps for itself too. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static long work;

static NOINLINE void handle(int signal) {
    (void)signal;
    BURN(work);
}

int main(int argc, char **argv) {
    (void)argv;
    struct sigaction action = {.sa_handler = handle};
    if (argc > 1) memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    work = argc > 1 ? 3000000 : 5000;
    sigaction(SIGUSR1, &action, NULL);
    for (long done = 0; done < 400000000; done += work) kill(getpid(), SIGUSR1);
}
