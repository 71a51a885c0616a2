/* Truth: nearly all the time is in a SIGSEGV handler on a 12 KB alternate stack with a guard page under it. Exits 0. */
#include <signal.h>
#include <sys/mman.h>

#include "burn.h"

enum { PAGE = 4096, STACK = 3 * PAGE };

static char *trap;

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    if (info->si_addr != trap) abort();
    BURN(200000);
    mprotect(trap, PAGE, PROT_READ | PROT_WRITE);
}

int main(void) {
    char *pages = mmap(NULL, PAGE + STACK + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + PAGE, STACK, PROT_READ | PROT_WRITE) == 0);
    trap = pages + PAGE + STACK;
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = pages + PAGE, .ss_size = STACK}, NULL) == 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    FOR_SECONDS(0.5) {
        *(volatile char *)trap = 1;
        mprotect(trap, PAGE, PROT_NONE);
    }
}
