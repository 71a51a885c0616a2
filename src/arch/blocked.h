/* What /proc/PID/task/TID/syscall tells of a blocked thread. */
#ifndef LC_ARCH_BLOCKED_H
#define LC_ARCH_BLOCKED_H

#include "arch/registers.h"

typedef struct {
    long call;             /* the system call, or -1 in a page fault or a stop */
    uint64_t arguments[3]; /* its first */
    uint64_t sp, pc;
    lc_registers registers;
} lc_blocked;

/* False for a thread that runs or waits for a processor. One that is ending has a `pc` of 0. */
bool lc_blocked_parse(const char *text, lc_blocked *blocked);

/* Whether it is one of the calls in which a parent waits for its children to end. */
bool lc_blocked_awaits_child(const lc_blocked *blocked);

#endif
