/* Finds and parses the entries of .eh_frame. Signal-safe. An lc_fde points into the code's tables. */
#ifndef LC_UNWIND_EH_FRAME_H
#define LC_UNWIND_EH_FRAME_H

#include "unwind/memory.h"

/* One function's entry, with what it inherits from its common entry (CIE). */
typedef struct {
    uint64_t start, end;
    lc_byte_cursor common_program, program;
    uint64_t common; /* the address of the CIE, so that a run of entries parses it once */
    int32_t code_factor, data_factor;
    uint8_t encoding, return_column;
    bool augmented, signal_frame;
} lc_fde;

bool lc_fde_find(const lc_unwind_code *code, uint64_t address, lc_fde *fde);

/* Reads the next usable entry, and gives its address, or 0 at the end. Zero `fde` before the first call. */
uint64_t lc_fde_next(const lc_memory_window *tables, lc_byte_cursor *entries, lc_fde *fde);

/* Reads a pointer in a DW_EH_PE encoding. `data` is the base of the data-relative ones. */
uint64_t lc_byte_cursor_pointer(lc_byte_cursor *cursor, uint8_t encoding, uint64_t data);

#endif
