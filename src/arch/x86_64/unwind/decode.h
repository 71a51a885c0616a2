/* Decodes an instruction just far enough to know its length, and what it does to the stack and to the flow of control.
   Signal-safe. */
#ifndef LC_ARCH_X86_64_UNWIND_DECODE_H
#define LC_ARCH_X86_64_UNWIND_DECODE_H

#include "unwind/unwind.h"

typedef enum {
    LC_NO_EFFECT,
    LC_CLOBBERS, /* to = something else; only common integer instructions are reported */
    LC_COPIES,   /* to = from + number */
    LC_LOADS,    /* to = memory[from + number] */
    LC_STORES,   /* memory[to + number] = from */
    LC_PUSHES,   /* from */
    LC_POPS,     /* to */
    LC_LEAVES,
    LC_CALLS, /* through memory at `from`, if that is a register */
    LC_RETURNS,
    LC_JUMPS,     /* by number bytes from the instruction's end */
    LC_BRANCHES,  /* the same, on a condition */
    LC_JUMPS_OUT, /* through a global pointer, as a PLT does */
    LC_JUMPS_ANYWHERE,
    LC_TRAPS,
} lc_effect;

enum { LC_NO_REGISTER = LC_RIP };

typedef struct {
    uint8_t effect; /* an lc_effect */
    uint8_t size : 4;
    uint8_t relative_at : 4; /* the offset of four bytes that give an operand's distance from its end; or 0 */
    uint8_t to, from;        /* DWARF's numbers, or LC_NO_REGISTER */
    int32_t number;
} lc_stack_instruction;

bool lc_decode(const lc_memory_window *text, uint64_t address, lc_stack_instruction *instruction);

#endif
