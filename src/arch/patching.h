/* Reading and changing machine code, for the agent's hooks. Not signal-safe. */
#ifndef LC_ARCH_PATCHING_H
#define LC_ARCH_PATCHING_H

#include <stdbool.h>
#include <stdint.h>

/* A detour sends the calls of a function elsewhere, by a jump over its first instructions. This returns a function that
   does what the one at `entry` does now, and sets the eight bytes that the caller then stores at `entry` to divert it.
   The code can be read up to `code_end`. NULL if the jump has no room: a loop begins within its bytes, or the function
   is shorter than it and has no padding. */
void *lc_detour_prepare(uint64_t entry, uint64_t code_end, uint64_t replacement, uint64_t *first_word);
bool lc_detour_is_at(uint64_t entry);

#endif
