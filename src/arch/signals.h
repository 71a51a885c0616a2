/* Signals as the kernel delivers them, for the agent. Signal-safe. */
#ifndef LC_ARCH_SIGNALS_H
#define LC_ARCH_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "arch/registers.h"

typedef void lc_signal_handler(int signal, siginfo_t *info, void *context);

/* These two are the kernel's sigaction, since glibc's refuses the signal that we use. */
/* NULL where the signal is ignored, or has its default action. */
lc_signal_handler *lc_kernel_handler_of(int signal);
/* The handler runs with every signal blocked. */
void lc_kernel_set_handler(int signal, lc_signal_handler *handler, int flags);

/* The frame that the kernel builds on a stack to run a handler: a return address that leads to sigreturn, the context,
   the siginfo, and the floating-point state. It works just as well from another place. */
typedef struct {
    siginfo_t *info;
    ucontext_t *context;
} lc_signal_frame;

/* What a signal's context tells of the moment at which it came. */
uintptr_t lc_interrupted_stack_pointer(const ucontext_t *context);
/* Meaningful only if the signal came at the end of a system call. */
long lc_interrupted_call_result(const ucontext_t *context);
bool lc_may_come_from_call(const void *context);
/* False if the thread was surely running its own code. */
bool lc_may_come_from_kernel(const void *context);
/* A signal of the program's that is pending together with ours is delivered first, so ours finds the thread at the
   first instruction of a handler that has not run yet. This gives the context of where the thread really was. */
const void *lc_context_before_handlers(const void *context);

/* Copies a frame that reaches up to `end`, the page-aligned top of its stack, to lie below `top`. Where it would reach
   below `bottom`, the answer is the frame as it was. */
lc_signal_frame lc_signal_frame_copy(lc_signal_frame frame, uintptr_t end, uintptr_t bottom, uintptr_t top);

/* Moves to the frame's stack, blocks just these signals, and starts the handler as the kernel would have. */
_Noreturn void lc_signal_frame_enter(int signal, siginfo_t *info, ucontext_t *context, lc_signal_handler *handler,
                                     const uint64_t *blocked);

#endif
