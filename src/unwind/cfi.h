/* Runs a function's call frame instructions up to an address, to learn where its caller's registers are.
   Signal-safe. */
#ifndef LC_UNWIND_CFI_H
#define LC_UNWIND_CFI_H

#include "unwind/eh_frame.h"

/* How to find a value, given a number N. The CFA is the stack pointer before the call. */
typedef enum {
    LC_CFI_SAME,
    LC_CFI_UNDEFINED,
    LC_CFI_AT_OFFSET,     /* stored at CFA + N */
    LC_CFI_OFFSET,        /* CFA + N itself */
    LC_CFI_REGISTER,      /* in register N */
    LC_CFI_AT_EXPRESSION, /* stored where an expression says; its length is N bytes from the entry's program */
    LC_CFI_EXPRESSION,    /* the value of such an expression */
} lc_cfi_how;

enum { LC_CFA = LC_REGISTERS };

/* A column for each register, and one for the CFA, which is an expression, or a register plus `cfa_offset`. */
typedef struct {
    int32_t number[LC_CFA + 1];
    uint8_t how[LC_CFA + 1];
    int32_t cfa_offset;
} lc_cfi_row;

bool lc_cfi_row_at(const lc_fde *fde, uint64_t address, lc_cfi_row *row);

/* Whether the entry says nothing of its own. That is true of a leaf, and of assembly that no one has annotated. */
bool lc_cfi_is_blank(const lc_fde *fde);

#endif
