/* A sorted index of an .eh_frame that came without one, as in Julia's package images.
   Signal-safe. The caller owns the rows, and keeps them for as long as an lc_unwind_code points at them. */
#ifndef LC_UNWIND_INDEX_H
#define LC_UNWIND_INDEX_H

#include "unwind/unwind.h"

/* Returns the number of functions in `code->eh_frame`, which ends at a zero length or with `code->tables`.
   The rows are valid only if that many fit: call it with a capacity of 0 to count, and again to fill. */
uint32_t lc_unwind_index(const lc_unwind_code *code, lc_unwind_row *rows, uint32_t capacity);

#endif
