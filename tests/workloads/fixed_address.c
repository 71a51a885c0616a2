/* Is not position-independent, and takes the address of a function that the agent hooks. For every library, that
   address is then this program's own stub. Truth: it finishes, and after_the_call() gets 0.2 s. */
#include <signal.h>

#include "burn.h"

NOINLINE void after_the_call(void) {
    BURN_SECONDS(0.2);
}

int main(void) {
    int (*volatile ask)(int, const struct sigaction *, struct sigaction *) = sigaction;
    struct sigaction action;
    REQUIRE(ask(SIGINT, NULL, &action) == 0);
    after_the_call();
}
