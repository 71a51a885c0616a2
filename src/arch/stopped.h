/* The registers of a thread, as perf copies them and as ptrace reads them. */
#ifndef LC_ARCH_STOPPED_H
#define LC_ARCH_STOPPED_H

#include <sys/types.h>

#include "arch/registers.h"

/* From the LC_PERF_REGISTERS values that LC_PERF_REGISTER_MASK asks for. */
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
