/* What a signal's context tells of the moment at which it came. Signal-safe. */
#ifndef LC_AGENT_X86_64_INTERRUPTED_H
#define LC_AGENT_X86_64_INTERRUPTED_H

#include <stdbool.h>
#include <ucontext.h>

/* False if the thread was surely running its own code. A system call leaves its return address in rcx, and is stepped
   back over if it must be restarted. A page fault sets the resume flag, but so does a string instruction under way. */
static inline bool lc_may_come_from_kernel(const void *context) {
    enum { SYSTEM_CALL_BYTES = 2, RESUME_FLAG = 1 << 16 };
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] || saved[REG_RCX] == saved[REG_RIP] + SYSTEM_CALL_BYTES ||
           saved[REG_EFL] & RESUME_FLAG;
}

#endif
