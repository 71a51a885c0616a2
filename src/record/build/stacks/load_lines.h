/* Finds the line of a load that the compiler has put on another one.

   - A compiler folds `x = a[i]` into its one use, `sum += x`, and gives the instruction the line of the use.
   - LLVM merges the first load of a chain with the `p = p->next` in its loop, and gives the result no line.
   - A JIT compiler reads an object's type on whichever line follows `p = p.next`, and that read takes the cache miss.

   The rules read the source that the profile holds, so they apply to the user's code only. */
#ifndef LC_RECORD_BUILD_STACKS_LOAD_LINES_H
#define LC_RECORD_BUILD_STACKS_LOAD_LINES_H

#include "record/build/stacks/address_space.h"

/* The frames for the instruction at `address`, which lies in `code` and has the row `location`. They are the space's,
   and there are none if the compiler's own are to be used. */
lc_inline_stack lc_frames_of_load(lc_address_space *space, lc_function_code code, uint64_t address,
                                  lc_location_id location);

#endif
