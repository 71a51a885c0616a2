#include "arch/stopped.h"

#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum { ALL_KNOWN = (1 << LC_REGISTERS) - 1, CODE_SEGMENT_OF_64_BITS = 0x33 };

lc_registers lc_registers_from_perf(const uint64_t *values) {
    static const uint8_t first[] = {LC_RAX, LC_RBX, LC_RCX, LC_RDX, LC_RSI, LC_RDI, LC_RBP, LC_RSP, LC_RIP};
    lc_registers registers = {.known = ALL_KNOWN};
    for (size_t i = 0; i < sizeof first; i++) registers.value[first[i]] = *values++;
    registers.flags = (uint32_t)*values++;
    for (size_t number = LC_R8; number < LC_RIP; number++) registers.value[number] = *values++;
    return registers;
}

bool lc_read_stopped_thread(pid_t tid, lc_stopped_thread *thread) {
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &all) != 0 || all.cs != CODE_SEGMENT_OF_64_BITS) return false;
    *thread = (lc_stopped_thread){{{all.rax, all.rdx, all.rcx, all.rbx, all.rsi, all.rdi, all.rbp, all.rsp, all.r8,
                                    all.r9, all.r10, all.r11, all.r12, all.r13, all.r14, all.r15, all.rip},
                                   ALL_KNOWN,
                                   .flags = (uint32_t)all.eflags},
                                  (long)all.orig_rax,
                                  (long)all.rax};
    return true;
}

void lc_set_call_result(pid_t tid, long result) {
    ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), result);
}
