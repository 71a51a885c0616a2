/* A frame that has realigned its stack, as one with AVX variables does, when only its stack pointer is known.
 * Signal-safe.
 */
#ifndef LC_ARCH_X86_64_UNWIND_REALIGNED_H
#define LC_ARCH_X86_64_UNWIND_REALIGNED_H

#include "unwind/unwind.h"

/* The distance from the stack pointer up to the saved frame pointer is `least` or up to `slack` bytes more. */
typedef struct {
    uint32_t least, slack;
} lc_realigned_frame;

/* Reads the nearest prologue before `pc`, so it needs no table. False unless that saves registers, aligns the stack
   and takes a fixed amount of it. */
bool lc_read_realigned_frame(const lc_memory_window *text, uint64_t pc, lc_realigned_frame *frame);

#endif
