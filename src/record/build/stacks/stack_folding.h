/* Keeps the tree of stacks within bounds.

   Recursion along ever new paths, as in a tree search, makes nearly every sample's stack a new one. So as the tree
   grows, later stacks leave frames out: first the outer repeats of recursive calls, and at last most callers.

   Of equal frames the innermost are kept. Every frame is then still there, and the innermost of any set of them is the
   same as before, so no line's own or total cost changes. */
#ifndef LC_RECORD_BUILD_STACKS_STACK_FOLDING_H
#define LC_RECORD_BUILD_STACKS_STACK_FOLDING_H

#include "record/build/stacks/address_space.h"

typedef struct {
    uint64_t address;
    lc_stack_id stack; /* from the root down to here */
    bool is_left_out;
    bool has_loops; /* those around it have been looked for */
} lc_stack_level;

/* Space to work in, for one address space. Zeroed to start with. */
typedef struct {
    lc_map repeats, is_mine; /* by address */
    unsigned stage;
} lc_stack_folder;

typedef struct {
    size_t first_change; /* the outermost level whose `is_left_out` has changed, or else the count */
    bool is_cut;         /* the stack no longer reaches its root */
} lc_folding;

/* Sets `is_left_out` in each level, outermost first. The innermost is always kept. */
lc_folding lc_fold_stack(lc_stack_folder *folder, lc_address_space *space, lc_stack_level *levels, size_t count);
void lc_stack_folder_free(lc_stack_folder *folder);

#endif
