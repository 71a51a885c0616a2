/* The instruction that a sample is charged to: the one that held the processor up, where the code shows which. */
#ifndef LC_RECORD_BUILD_STACKS_CHARGED_INSTRUCTION_H
#define LC_RECORD_BUILD_STACKS_CHARGED_INSTRUCTION_H

#include "machine/skid.h"
#include "record/build/stacks/address_space.h"

typedef struct {
    uint64_t address;        /* to name in place of the innermost frame; or 0 to drop that, and end at its caller */
    lc_location_id location; /* 0 outside a binary */
    lc_inline_stack frames;  /* to name it by; none if `address` is 0 */
    lc_function_code code;   /* with no graph, unless it was decoded */
    lc_stall stall;
} lc_charged_instruction;

/* For a sample that has `leaf_flags`. `leaf` and `caller` are its two innermost frames; `caller` may be 0. */
lc_charged_instruction lc_find_charged_instruction(lc_address_space *space, const lc_wire_sample *sample, uint64_t leaf,
                                                   uint64_t caller);

#endif
