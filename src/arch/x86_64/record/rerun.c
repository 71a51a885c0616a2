#include "arch/rerun.h"

#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "arch/registers.h"

enum { CALL_INSTRUCTION = 0x050f, CALL_INSTRUCTION_BYTES = 2, CODE_SEGMENT_OF_64_BITS = 0x33 };

/* Keeps the kernel from restarting the call by itself. */
#define NO_CALL UINT64_MAX

bool lc_save_call(pid_t tid, lc_saved_call *call) {
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &all) != 0) return false;
    *call = (lc_saved_call){
        (long)all.orig_rax, (long)all.rax, {all.rdi, all.rsi, all.rdx, all.r10, all.r8, all.r9}, all.rsp, all};
    /* `syscall` leaves its return address in rcx. `int 0x80`, whose calls have other numbers, does not. */
    return all.cs == CODE_SEGMENT_OF_64_BITS && call->number >= 0 && (all.rcx == all.rip || call->result == 0);
}

bool lc_is_at_call(pid_t tid, const lc_saved_call *call) {
    struct user_regs_struct all;
    return ptrace(PTRACE_GETREGS, tid, NULL, &all) == 0 && all.rsp == call->registers.rsp &&
           call->registers.rip - all.rip <= CALL_INSTRUCTION_BYTES;
}

uint64_t lc_scratch_of(const lc_saved_call *call) {
    return (call->registers.rsp - LC_RED_ZONE_BYTES - LC_SCRATCH_BYTES) / sizeof(uint64_t) * sizeof(uint64_t);
}

void lc_repeat_call(pid_t tid, const lc_saved_call *call, const uint64_t arguments[6]) {
    struct user_regs_struct all = call->registers;
    all.rip -= CALL_INSTRUCTION_BYTES;
    all.rax = (uint64_t)call->number;
    all.orig_rax = NO_CALL;
    all.rdi = arguments[0];
    all.rsi = arguments[1];
    all.rdx = arguments[2];
    all.r10 = arguments[3];
    all.r8 = arguments[4];
    all.r9 = arguments[5];
    ptrace(PTRACE_SETREGS, tid, NULL, &all);
}

void lc_return_from_call(pid_t tid, const lc_saved_call *call, long result) {
    struct user_regs_struct all = call->registers;
    all.rax = (uint64_t)result;
    ptrace(PTRACE_SETREGS, tid, NULL, &all);
}

void lc_exec_instead(pid_t tid, uint64_t path, uint64_t arguments, uint64_t environment) {
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &all) != 0) return;
    all.rax = SYS_execve;
    all.orig_rax = NO_CALL;
    all.rdi = path;
    all.rsi = arguments;
    all.rdx = environment;
    /* The page is the process's own copy, and goes with the rest of this program. */
    if (ptrace(PTRACE_POKETEXT, tid, all.rip, (long)CALL_INSTRUCTION) == 0) ptrace(PTRACE_SETREGS, tid, NULL, &all);
}
