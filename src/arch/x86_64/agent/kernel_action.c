#include "arch/signals.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HAS_RESTORER = 0x04000000 };

typedef struct {
    lc_signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} kernel_action;

/* Where a handler returns to. Unwinders know a signal frame by these very bytes, and look at the byte before them. */
void lc_return_from_signal(void);
__asm__(".pushsection .text\n"
        "nop\n"
        ".type lc_return_from_signal, @function\n"
        "lc_return_from_signal:\n"
        "movq $15, %rax\n"
        "syscall\n"
        ".size lc_return_from_signal, . - lc_return_from_signal\n"
        ".popsection");

lc_signal_handler *lc_kernel_handler_of(int signal) {
    kernel_action action = {0};
    syscall(SYS_rt_sigaction, signal, NULL, &action, sizeof action.mask);
    return action.flags & SA_SIGINFO ? action.handler : NULL;
}

void lc_kernel_set_handler(int signal, lc_signal_handler *handler, int flags) {
    kernel_action action = {handler, (unsigned)flags | SA_SIGINFO | HAS_RESTORER, lc_return_from_signal, UINT64_MAX};
    syscall(SYS_rt_sigaction, signal, &action, NULL, sizeof action.mask);
}
