/* sigaction as the kernel has it. glibc's refuses the signal that we use. Signal-safe. */
#ifndef LC_AGENT_X86_64_KERNEL_ACTION_H
#define LC_AGENT_X86_64_KERNEL_ACTION_H

#include <signal.h>

typedef void lc_signal_handler(int signal, siginfo_t *info, void *context);

/* NULL where the signal is ignored, or has its default action. */
lc_signal_handler *lc_kernel_handler_of(int signal);
/* The handler runs with every signal blocked. */
void lc_kernel_set_handler(int signal, lc_signal_handler *handler, int flags);

#endif
