/* The registers of an x86-64 thread, as perf copies them and as ptrace reads them. */
#ifndef LC_RECORD_OUTSIDE_X86_64_STOPPED_H
#define LC_RECORD_OUTSIDE_X86_64_STOPPED_H

#include <sys/types.h>

#include "unwind/x86_64/registers.h"

/* For perf's sample_regs_user: rax to rip, the flags, and r8 to r15. A sample then holds LC_PERF_REGISTERS values. */
enum { LC_PERF_REGISTER_MASK = 0xff03ff, LC_PERF_REGISTERS = LC_REGISTERS + 1 };

lc_registers lc_registers_from_perf(const uint64_t *values);

typedef struct {
    lc_registers registers;
    long call; /* the system call that it is returning from, or -1 */
    long result;
} lc_stopped_thread;

/* Both need a thread that the caller has stopped. The first fails for a 32-bit one. */
bool lc_read_stopped_thread(pid_t tid, lc_stopped_thread *thread);
void lc_set_call_result(pid_t tid, long result);

#endif
