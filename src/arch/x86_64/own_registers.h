/* Reading the registers of the running code. Signal-safe. */
#ifndef LC_ARCH_X86_64_OWN_REGISTERS_H
#define LC_ARCH_X86_64_OWN_REGISTERS_H

#include "arch/registers.h"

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

#endif
