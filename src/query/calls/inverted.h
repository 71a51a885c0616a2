/* A selection as a tree from the inside out: its roots are the frames that samples end in, and a branch's children are
   its callers. Only shown frames are in it, and a frame that is already on a path is not repeated, which folds
   recursion.
 */
#ifndef LC_QUERY_CALLS_INVERTED_H
#define LC_QUERY_CALLS_INVERTED_H

#include "query/calls/tree.h"

/* A branch below that share of the whole gets no children. Whole, the tree can be as large as all the stacks laid end
   to end. A branch's `self` is the cost that has no further caller in the tree. */
lc_tree lc_inverted_tree(const lc_selection *selection, double smallest_share);

#endif
