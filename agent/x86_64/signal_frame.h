/* The frame that the kernel builds on a stack to run a signal handler: a return address that leads to sigreturn, the
   context, the siginfo, and above them the floating-point state. It works just as well from another place. Signal-safe.
 */
#ifndef LC_AGENT_X86_64_SIGNAL_FRAME_H
#define LC_AGENT_X86_64_SIGNAL_FRAME_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "agent/x86_64/kernel_action.h"

/* Code may use this much below its stack pointer. */
enum { LC_RED_ZONE_BYTES = 128 };

typedef struct {
    siginfo_t *info;
    ucontext_t *context;
} lc_signal_frame;

static inline uintptr_t lc_interrupted_stack_pointer(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* Meaningful only if the signal came at the end of a system call. */
static inline long lc_interrupted_call_result(const ucontext_t *context) {
    return (long)context->uc_mcontext.gregs[REG_RAX];
}

/* Copies a frame that reaches up to `end`, the page-aligned top of its stack, to lie below `top`. Where it would reach
   below `bottom`, the answer is the frame as it was. */
lc_signal_frame lc_signal_frame_copy(lc_signal_frame frame, uintptr_t end, uintptr_t bottom, uintptr_t top);

/* Moves to the frame's stack, blocks just these signals, and starts the handler as the kernel would have. */
_Noreturn void lc_signal_frame_enter(int signal, siginfo_t *info, ucontext_t *context, lc_signal_handler *handler,
                                     const uint64_t *blocked);

/* Where a signal that was held back during that move finds the thread, with the context above its return address. */
extern const char lc_signal_frame_unblocked[] __attribute__((visibility("hidden")));

#endif
