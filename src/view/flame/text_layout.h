/* Lays out a call tree as a flame graph for a terminal, in whole columns. The caller frees the boxes. */
#ifndef LC_VIEW_FLAME_TEXT_LAYOUT_H
#define LC_VIEW_FLAME_TEXT_LAYOUT_H

#include "query/calls/tree.h"

typedef struct {
    uint32_t branch, last; /* a chain of library functions, all as wide as the first, is one box */
    uint32_t depth;
    int start, width;
    lc_cause cause; /* the one that has most of its cost, if any does */
} lc_flame_box;

/* By depth, and within a depth from left to right. */
typedef LC_ARRAY(lc_flame_box) lc_flame;

/* The branch `root` takes the whole width at depth 0. A branch that would be under half a column wide is left out. */
lc_flame lc_lay_out_flame(const lc_selection *selection, const lc_tree *tree, uint32_t root, int width);

#endif
