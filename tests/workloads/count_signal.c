/* Truth: prints "ready", waits for a signal, then for any repeat of it, and prints how many came.
   Usage: count_signal NUMBER */
#include <signal.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t calls;

static void count(int number) {
    (void)number;
    calls++;
}

int main(int argc, char **argv) {
    sigaction((int)arg_or(argc, argv, 1, SIGINT), &(struct sigaction){.sa_handler = count}, NULL);
    setlinebuf(stdout);
    BURN_SECONDS(0.2);
    puts("ready");
    while (!calls) usleep(1000);
    BURN_SECONDS(0.2);
    printf("got %d\n", calls);
}
