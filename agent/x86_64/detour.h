/* Sending the calls of a function elsewhere by putting a jump over its first instructions. Not signal-safe. */
#ifndef LC_AGENT_X86_64_DETOUR_H
#define LC_AGENT_X86_64_DETOUR_H

#include <stdint.h>

#include "agent/hook/hook.h"

/* Returns a function that does what the one at `entry` does now, and sets the eight bytes that the caller then stores
   at `entry` to divert it. NULL unless the function is aligned, and starts as compilers start one. */
lc_any_function *lc_detour_prepare(uint64_t entry, uint64_t replacement, uint64_t *first_word);

bool lc_detour_is_at(uint64_t entry);

#endif
