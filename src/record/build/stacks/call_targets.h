/* Where calls and jumps lead, in a running program. */
#ifndef LC_RECORD_BUILD_STACKS_CALL_TARGETS_H
#define LC_RECORD_BUILD_STACKS_CALL_TARGETS_H

#include "record/build/stacks/address_space.h"

/* The code of a binary on disk. A JIT object's calls get their targets only when it is loaded, and the agent's own
   frames are in no stack. */
lc_function_code lc_linked_code_at(lc_address_space *space, uint64_t address);

/* Where a call or a jump at `address` leads, or 0. */
uint64_t lc_target_of(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address);
/* The same, beyond any stub that stands in for a function of another library. */
uint64_t lc_destination_of(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address);

/* The name of the function that a call or a jump leads to, or NULL. */
const char *lc_name_of_target(lc_address_space *space, const lc_machine_instruction *instruction, uint64_t address);

#endif
