/* Entry points for the hooks that apply to every copy of a library. Each stub stands for one lc_hooked_copy: it puts
   the address of that in r11, which carries no argument, and jumps to the copy's replacement. */
#ifndef LC_ARCH_X86_64_COPY_HOOKS_H
#define LC_ARCH_X86_64_COPY_HOOKS_H

#include "agent/hook/hook.h"

#define LC_MOST_HOOKED_COPIES 1024

extern lc_hooked_copy lc_hooked_copies[LC_MOST_HOOKED_COPIES];

lc_any_function *lc_stub_of(const lc_hooked_copy *copy);

/* Defines the replacement `name`, which calls `before(the copy, its first argument)` and then jumps to the copy's
   original with the arguments that it got: any number of them, as long as none is floating-point. */
#define LC_DEFINE_COPY_HOOK_BEFORE(name, before)                                                                       \
    __attribute__((visibility("hidden"))) void name(void);                                                             \
    __asm__(".pushsection .text\n .type " #name ", @function\n " #name ":\n .cfi_startproc\n"                          \
            ".irp saved, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n push %\\saved\n .cfi_adjust_cfa_offset 8\n"       \
            ".endr\n mov %rdi, %rsi\n mov %r11, %rdi\n call " #before "\n"                                             \
            ".irp saved, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n pop %\\saved\n .cfi_adjust_cfa_offset -8\n"       \
            ".endr\n jmp *(%r11)\n .cfi_endproc\n .size " #name ", . - " #name "\n .popsection");

/* Defines the replacement `name`, for a function of two arguments. It goes on to `instead`, with the copy as a third.
 */
#define LC_DEFINE_COPY_HOOK_OF_TWO(name, instead)                                                                      \
    __attribute__((visibility("hidden"))) void name(void);                                                             \
    __asm__(".pushsection .text\n .type " #name ", @function\n " #name ":\n .cfi_startproc\n"                          \
            "mov %r11, %rdx\n jmp " #instead "\n .cfi_endproc\n .size " #name ", . - " #name "\n .popsection");

#endif
