/* A selection as a tree of calls. My frames are told apart by line, and library frames by function.

   Every sample lies at one branch, so children never add up to more than their parent. Library frames between two
   shown frames are left out. A call that is already on its own path leads back to that branch, which folds recursion.
 */
#ifndef LC_QUERY_CALLS_TREE_H
#define LC_QUERY_CALLS_TREE_H

#include "base/map.h"
#include "query/selection.h"

typedef enum {
    LC_TREE_BY_LINE,  /* every shown frame is a root, above the library code that it called */
    LC_TREE_TOP_DOWN, /* every shown frame lies under its caller */
    LC_TREE_INVERTED, /* every shown frame lies under its callee: see inverted.h */
} lc_tree_shape;

typedef struct {
    lc_frame_id frame; /* 0 for the rest: the samples with no frame shown */
    uint32_t parent;
    uint32_t first_child, next_sibling; /* costliest first; 0 is none */
    uint32_t recursion : 31;            /* the most times that one stack holds it */
    uint32_t is_bare : 1;               /* a root whose callees have not been added yet */
    /* Most branches have one cause, and then this is it. From LC_CAUSE_COUNT on it counts rows of the tree's `mixes`.
     */
    uint32_t causes;
    double self;
    lc_cost total;
} lc_branch;

/* Branch 0 is above the roots. A branch with no samples is nobody's child. A parent comes before its children. */
typedef struct {
    lc_branch *items;
    size_t count, capacity;
    LC_ARRAY(lc_causes) mixes;
} lc_tree;

void lc_tree_free(lc_tree *tree);
/* They split its total. */
lc_causes lc_branch_causes(const lc_tree *tree, uint32_t branch);
/* Adds to a branch's total. */
void lc_branch_add(lc_tree *tree, uint32_t branch, lc_cost cost, lc_cause cause);

/* For the first two shapes. */
lc_tree lc_call_tree(const lc_selection *selection, lc_tree_shape shape);
/* Likewise, and writes the branch of each of the selection's nodes to `placed`, unless that is NULL. */
lc_tree lc_call_tree_placing(const lc_selection *selection, lc_tree_shape shape, uint32_t *placed);

/* A tree by line whose roots have their costs, and are bare until they are grown. It takes a fraction of the time.
   The selection must not show libraries. */
lc_tree lc_roots_by_line(const lc_selection *selection);
void lc_grow_root(lc_tree *tree, const lc_selection *selection, uint32_t root);

/* Links each branch that has samples to its parent and siblings. */
void lc_link_branches(lc_tree *tree);

static inline lc_grouping lc_tree_grouping(const lc_selection *selection, lc_frame_id frame) {
    return selection->marks[frame].mine ? LC_BY_LINE : LC_BY_FUNCTION;
}

/* Small numbers, other than 0, that are equal for the frames that a tree does not tell apart. */
typedef struct {
    const lc_selection *selection;
    uint32_t *by_frame;
    lc_map by_key;
} lc_frame_numbers;

lc_frame_numbers lc_frame_numbers_for(const lc_selection *selection);
uint32_t lc_frame_number(lc_frame_numbers *numbers, lc_frame_id frame);
void lc_frame_numbers_free(lc_frame_numbers *numbers);

#endif
