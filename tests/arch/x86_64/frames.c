#include "frames.h"

#define FUNCTION(name) ".globl " #name "\n.p2align 4\n" #name ":\n"
#define FRAME_POINTER_BODY "push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rdi; leave; ret\n"

// clang-format off
__asm__(".pushsection .text\n"

    FUNCTION(with_blank_table) ".cfi_startproc\n"
    "sub $0x68, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp); mov %rsp, %rbx; sub $0x7080, %rsp; and $-4096, %rsp\n"
    "mov 0x68(%rbx), %rax; mov %rax, (%rsp)\n" /* a decoy where the table says that the return address is */
    "mov $2, %ebp\n"
    "1: .rept 60\n addps %xmm1, %xmm0\n .endr\n dec %ebp; jnz 1b\n"
    "call *%rdi\n"
    "mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $0x68, %rsp; ret\n"
    ".cfi_endproc\n"

    FUNCTION(with_unrecorded_pushes) ".cfi_startproc\n"
    "push %rbx\n.cfi_def_cfa_offset 16\n.cfi_offset rbx, -16\n"
    "push $0; push $0; nop; pop %rax; pop %rax; call *%rdi; pop %rbx\n.cfi_def_cfa_offset 8\n"
    "ret\n.cfi_endproc\n"

    FUNCTION(with_no_table)
    "push %rbp; push %r12; sub $40, %rsp; mov $3, %ebp\n"
    "1: dec %ebp; jz 2f; jmp 1b\n"
    "2: call *%rdi; add $40, %rsp; pop %r12; pop %rbp; ret\n"

    FUNCTION(with_only_a_frame_pointer) FRAME_POINTER_BODY

    FUNCTION(with_saved_stack_pointer) ".cfi_startproc\n"
    "mov %rsp, %rax\n.cfi_def_cfa_register rax\n"
    "sub $128, %rsp; and $-64, %rsp; mov %rax, 16(%rsp)\n"
    ".cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8\n" /* CFA = *(rsp + 16) + 8 */
    "call *%rdi; mov 16(%rsp), %rsp\n.cfi_def_cfa rsp, 8\n"
    "ret\n.cfi_endproc\n"

    FUNCTION(as_task_start) ".cfi_startproc\n.cfi_return_column rbp\n.cfi_undefined rbp\n"
    FRAME_POINTER_BODY ".cfi_endproc\n"

    FUNCTION(start_with_null_return) "mov %rsi, %rsp; push $0; jmp *%rdi\n"
    FUNCTION(set_trap_flag) "pushf; orl $0x100, (%rsp); popf; ret\n"
    FUNCTION(clear_trap_flag) "pushf; andl $~0x100, (%rsp); popf; ret\n"

    ".section .rodata\n"
    FUNCTION(portable_code) FRAME_POINTER_BODY ".globl portable_code_end\nportable_code_end:\n"
    ".popsection\n");
// clang-format on
