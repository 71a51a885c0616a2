/* A call tree as rows, cut down to what is worth reading. A view owns its rows, and borrows the selection. */
#ifndef LC_VIEW_OUTLINE_H
#define LC_VIEW_OUTLINE_H

#include "query/tree.h"
#include "view/label.h"

typedef struct {
    lc_label label;
    uint32_t depth;
    bool is_last;          /* of its parent's rows */
    uint32_t recursion;    /* the most times that one stack holds it */
    uint32_t chain_length; /* how many more library functions, each the only callee of the last, the row stands for */
    const char *chain_end; /* the last of them, whose callees are the row's children */
    double self, total;
    lc_causes causes; /* of total */
} lc_outline_row;

typedef struct {
    const lc_selection *selection;
    LC_ARRAY(lc_outline_row) rows; /* each before its children */
    bool pruned;                   /* cheap rows were left out */
    lc_labeller labeller;
} lc_outline_view;

/* Drops the cheapest rows until `limit` are left. A limit of 0 keeps every row. */
lc_outline_view lc_view_outline(const lc_selection *selection, lc_tree_shape shape, size_t limit);
void lc_outline_view_free(lc_outline_view *view);

#endif
