#include "arch/signals.h"

#include "agent/support/probe.h"

/* Where a signal that was held back during that move finds the thread, with the context above its return address. */
extern const char lc_signal_frame_unblocked[] __attribute__((visibility("hidden")));

uintptr_t lc_interrupted_stack_pointer(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

long lc_interrupted_call_result(const ucontext_t *context) {
    return (long)context->uc_mcontext.gregs[REG_RAX];
}

/* A system call leaves its return address in rcx, and is stepped back over if it must be restarted. */
bool lc_may_come_from_call(const void *context) {
    enum { SYSTEM_CALL_BYTES = 2 };
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] || saved[REG_RCX] == saved[REG_RIP] + SYSTEM_CALL_BYTES;
}

/* A page fault sets the resume flag, but so does a string
   instruction under way. */
bool lc_may_come_from_kernel(const void *context) {
    enum { RESUME_FLAG = 1 << 16 };
    return lc_may_come_from_call(context) || ((const ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] & RESUME_FLAG;
}

/* The kernel starts a handler with its return address on top of the stack, then that context, then the siginfo. */
const void *lc_context_before_handlers(const void *context) {
    enum { KERNEL_CONTEXT_BYTES = 304 };
    for (;;) {
        const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
        if (saved[REG_RIP] == (greg_t)lc_signal_frame_unblocked) {
            context = lc_pointer_to((uint64_t)saved[REG_RSP] + sizeof(void *));
            continue;
        }
        if (saved[REG_RDX] != saved[REG_RSP] + (greg_t)sizeof(void *) || saved[REG_RAX] != 0 ||
            saved[REG_RSI] != saved[REG_RDX] + KERNEL_CONTEXT_BYTES || saved[REG_RDI] < 1 || saved[REG_RDI] >= NSIG)
            return context;
        const void *inner = lc_pointer_to((uint64_t)saved[REG_RDX]);
        if (!lc_is_readable((uintptr_t)inner, KERNEL_CONTEXT_BYTES)) return context;
        /* The registers that the kernel leaves alone tell its frame from a call that only looks like one. */
        const greg_t *before = ((const ucontext_t *)inner)->uc_mcontext.gregs;
        if (before[REG_RCX] != saved[REG_RCX] || before[REG_R11] != saved[REG_R11]) return context;
        context = inner;
    }
}
