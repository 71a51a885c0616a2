/* When only my code is shown, merges a chain of library functions, each of which calls only the next, into one box. */
#ifndef LC_VIEW_FLAME_CHAINS_H
#define LC_VIEW_FLAME_CHAINS_H

#include "query/calls/tree.h"

/* The first branch of a chain takes the children and the own cost of the last, and the samples that `placed` (by node,
   or NULL) has there. The others are then nobody's children, but keep their parents.
   Returns, by branch, the last of the chain that it starts, or else itself. The caller frees the array. */
uint32_t *lc_fold_chains(const lc_selection *selection, lc_tree *tree, uint32_t *placed);

#endif
