#include "arch/signals.h"

#include <string.h>

#include "agent/support/probe.h"

/* Of the floating-point state. */
enum { ALIGNMENT = 64 };

lc_signal_frame lc_signal_frame_copy(lc_signal_frame frame, uintptr_t end, uintptr_t bottom, uintptr_t top) {
    uintptr_t start = (uintptr_t)frame.context - sizeof(void *), new_end = top / ALIGNMENT * ALIGNMENT;
    if (new_end < bottom || new_end - bottom < end - start) return frame;
    uintptr_t shift = new_end - end;
    memcpy(lc_pointer_to(start + shift), lc_pointer_to(start), end - start);
    lc_signal_frame copy = {lc_pointer_to((uintptr_t)frame.info + shift),
                            lc_pointer_to((uintptr_t)frame.context + shift)};
    if (copy.context->uc_mcontext.fpregs)
        copy.context->uc_mcontext.fpregs = lc_pointer_to((uintptr_t)frame.context->uc_mcontext.fpregs + shift);
    return copy;
}

/* Any register may be used, since sigreturn restores them all. The call is rt_sigprocmask(SIG_SETMASK, blocked, 0, 8).
 */
__asm__(".pushsection .text\n"
        ".globl lc_signal_frame_enter, lc_signal_frame_unblocked\n"
        ".hidden lc_signal_frame_enter, lc_signal_frame_unblocked\n"
        ".type lc_signal_frame_enter, @function\n"
        "lc_signal_frame_enter:\n .cfi_startproc\n"
        "lea -8(%rdx), %rsp\n"
        "mov %edi, %r12d\n mov %rsi, %r13\n mov %rcx, %r14\n"
        "mov $14, %eax\n mov $2, %edi\n mov %r8, %rsi\n xor %edx, %edx\n mov $8, %r10d\n syscall\n"
        "lc_signal_frame_unblocked:\n"
        "mov %r12d, %edi\n mov %r13, %rsi\n lea 8(%rsp), %rdx\n xor %eax, %eax\n"
        "jmp *%r14\n"
        ".cfi_endproc\n .size lc_signal_frame_enter, . - lc_signal_frame_enter\n"
        ".popsection");
