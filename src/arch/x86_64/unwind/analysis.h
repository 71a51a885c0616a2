/* Rules read from the instructions themselves, for code whose tables are missing or wrong. Signal-safe.
   Each function gives LC_RULE_NONE where it cannot tell. */
#ifndef LC_ARCH_X86_64_UNWIND_ANALYSIS_H
#define LC_ARCH_X86_64_UNWIND_ANALYSIS_H

#include "../unwind_rule.h"

/* How many instructions to follow: enough for a prologue or an epilogue, or for a way out of most functions. */
enum { LC_LOOK_NEAR = 40, LC_LOOK_FAR = 1500 };

/* From what the function at `start` has done to the stack by `pc`. It is wrong within an epilogue. */
lc_rule lc_rule_from_prologue(const lc_memory_window *text, uint64_t start, uint64_t pc);

/* The same, but it needs only the stack pointer, so it fails if the size of the frame can vary. */
lc_rule lc_rule_from_frame_size(const lc_memory_window *text, uint64_t start, uint64_t pc);

/* From what the code will do to the stack on its way from `pc` to a return. */
lc_rule lc_rule_from_epilogue(const lc_memory_window *text, uint64_t pc, bool interrupted, unsigned budget);

/* For a function that is about to set up its frame pointer. */
lc_rule lc_rule_before_frame_pointer(const lc_memory_window *text, uint64_t pc);

#endif
