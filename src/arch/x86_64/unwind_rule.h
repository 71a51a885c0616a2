/* How to get from a frame to its caller, in one word. Signal-safe.

   The CFA is a register plus an offset, and the return address is just below it. Each register that a call preserves
   has a slot: the number of words below the return address at which it is saved, or 0 if it is untouched.
   From the lowest bit: kind (4 bits), base register (4), six slots (5 each), signed offset (26). */
#ifndef LC_ARCH_X86_64_UNWIND_RULE_H
#define LC_ARCH_X86_64_UNWIND_RULE_H

#include "unwind/cfi.h"

typedef uint64_t lc_rule;

typedef enum {
    LC_RULE_NONE,          /* the address cannot be that of a frame */
    LC_RULE_TABLE,         /* from unwind tables */
    LC_RULE_CODE,          /* from reading the instructions */
    LC_RULE_FRAME_POINTER, /* assumed, for want of better */
    LC_RULE_UNKNOWN_CODE,  /* the same, where find_code fails */
    LC_RULE_COMPLEX,       /* in the tables, but too rich for a word */
    LC_RULE_SIGNAL,        /* a signal handler returns here */
    LC_RULE_ROOT,
    LC_RULE_CONTEXT_ROOT, /* a root that made no call: its return address was planted */
} lc_rule_kind;

enum {
    LC_PRESERVED_COUNT = 6,
    LC_PRESERVED = 1 << LC_RBX | 1 << LC_RBP | 0xf << LC_R12,
    LC_RULE_MAX_SLOT = 31,
    LC_RULE_OFFSET_SHIFT = 38,
};

static inline unsigned lc_preserved_register(unsigned i) {
    return i == 0 ? LC_RBP : i == 1 ? LC_RBX : LC_R12 + i - 2;
}

static inline lc_rule_kind lc_rule_kind_of(lc_rule rule) {
    return (lc_rule_kind)(rule & 15);
}

static inline unsigned lc_rule_base(lc_rule rule) {
    return rule >> 4 & 15;
}

static inline uint64_t lc_rule_slot_of(lc_rule rule, unsigned i) {
    return rule >> (8 + 5 * i) & LC_RULE_MAX_SLOT;
}

static inline uint64_t lc_rule_offset(lc_rule rule) {
    return (uint64_t)((int64_t)rule >> LC_RULE_OFFSET_SHIFT);
}

/* These two give LC_RULE_NONE for what does not fit. */
static inline lc_rule lc_rule_make(lc_rule_kind kind, unsigned base, int64_t offset) {
    lc_rule rule = (uint64_t)offset << LC_RULE_OFFSET_SHIFT | (uint64_t)base << 4 | kind;
    return base < LC_RIP && lc_rule_offset(rule) == (uint64_t)offset ? rule : LC_RULE_NONE;
}

static inline lc_rule lc_rule_saving(lc_rule rule, unsigned i, int64_t from_cfa) {
    int64_t slot = -from_cfa / 8 - 1;
    if (!rule || from_cfa % 8 || slot < 1 || slot > LC_RULE_MAX_SLOT) return LC_RULE_NONE;
    return rule | (uint64_t)slot << (8 + 5 * i);
}

static inline lc_rule lc_rule_frame_pointer(lc_rule_kind kind) {
    return lc_rule_saving(lc_rule_make(kind, LC_RBP, 16), 0, -16);
}

/* The rule for a frame at `pc`. That is a return address, unless the frame was `interrupted`. */
lc_rule lc_rule_derive(const lc_unwind_code *code, uint64_t pc, bool interrupted);

#endif
