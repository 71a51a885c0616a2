/* Awkward frames, in assembly. Each function calls its argument. */
#ifndef LC_ARCH_X86_64_FRAMES_H
#define LC_ARCH_X86_64_FRAMES_H

typedef void caller(void (*callee)(void));

/* Its table claims that it has no frame, while it realigns a large one and overwrites rbp, as OpenBLAS's kernels do. */
caller with_blank_table;
/* Its table leaves out two pushes, of zeros. */
caller with_unrecorded_pushes;
caller with_no_table, with_only_a_frame_pointer;
/* Its CFA is read from the stack, by an expression. */
caller with_saved_stack_pointer;
/* Its table marks it as a root, by an undefined return column that is not rip, as where Julia starts a task. */
caller as_task_start;
/* The same bytes as with_only_a_frame_pointer, as data. */
extern const unsigned char portable_code[], portable_code_end[];

/* Calls `callee` on another stack, with a null return address. `callee` must not return. */
void start_with_null_return(void (*callee)(void), void *stack_top);

/* With the trap flag set, every instruction raises SIGTRAP. */
void set_trap_flag(void);
void clear_trap_flag(void);

#endif
