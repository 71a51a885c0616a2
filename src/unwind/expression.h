/* The DWARF expressions of unwind tables. Signal-safe. */
#ifndef LC_UNWIND_EXPRESSION_H
#define LC_UNWIND_EXPRESSION_H

#include "unwind/memory.h"

/* `block` is at the expression's length. `*value` is pushed first, and receives the result. Fails on a register that is
   not known, on memory that is not stack, and on an expression that is damaged or does not end. */
bool lc_expression_evaluate(lc_byte_cursor block, lc_unwind_target *target, const lc_registers *registers,
                            uint64_t *value);

#endif
