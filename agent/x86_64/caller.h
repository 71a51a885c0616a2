/* Calls, as the x86-64 System V convention makes them. Signal-safe. */
#ifndef LC_AGENT_X86_64_CALLER_H
#define LC_AGENT_X86_64_CALLER_H

#include "unwind/x86_64/registers.h"

/* The registers at this very place, so that a walk from them starts in the function that this is inlined into. */
static inline __attribute__((always_inline)) void lc_registers_of_caller(lc_registers *registers) {
    uint64_t *value = registers->value;
    __asm__ volatile("movq %%rbx, %0\n movq %%rbp, %1\n movq %%rsp, %2\n movq %%r12, %3\n movq %%r13, %4\n"
                     "movq %%r14, %5\n movq %%r15, %6\n leaq 0(%%rip), %%rax\n movq %%rax, %7"
                     : "=m"(value[LC_RBX]), "=m"(value[LC_RBP]), "=m"(value[LC_RSP]), "=m"(value[LC_R12]),
                       "=m"(value[LC_R12 + 1]), "=m"(value[LC_R12 + 2]), "=m"(value[LC_R12 + 3]), "=m"(value[LC_RIP])
                     :
                     : "rax");
    registers->known = 1U << LC_RBX | 1U << LC_RBP | 1U << LC_RSP | 0xfU << LC_R12 | 1U << LC_RIP;
}

/* Defines hooked_NAME, which calls `before(&original_NAME, its first argument)` and then jumps to the original with the
   arguments that it got: any number of them, as long as none is floating-point. */
#define LC_DEFINE_HOOK_BEFORE(name, before)                                                                            \
    __attribute__((used)) static lc_original original_##name;                                                          \
    __attribute__((visibility("hidden"))) void hooked_##name(void);                                                    \
    __asm__(".pushsection .text\n .type hooked_" #name ", @function\n hooked_" #name ":\n .cfi_startproc\n"            \
            ".irp saved, rdi, rsi, rdx, rcx, r8, r9, rax\n push %\\saved\n .cfi_adjust_cfa_offset 8\n .endr\n"         \
            "mov %rdi, %rsi\n lea original_" #name "(%rip), %rdi\n call " #before "\n"                                 \
            ".irp saved, rax, r9, r8, rcx, rdx, rsi, rdi\n pop %\\saved\n .cfi_adjust_cfa_offset -8\n .endr\n"         \
            "jmp *original_" #name "(%rip)\n .cfi_endproc\n .size hooked_" #name ", . - hooked_" #name "\n"            \
            ".popsection");

#endif
