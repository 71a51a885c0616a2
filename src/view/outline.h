/* A call tree as rows: those that are worth reading, or those that a reader has unfolded. A view owns its tree and its
   rows, and borrows the selection. */
#ifndef LC_VIEW_OUTLINE_H
#define LC_VIEW_OUTLINE_H

#include "base/buffer.h"
#include "query/calls/tree.h"
#include "view/labels/label.h"

/* Where a row stands in the tree. It is small and has no texts, since a screen shows few of many rows. */
typedef struct {
    uint32_t first, last; /* branches: a chain of library functions, each the only callee of the last, is one row */
    uint32_t depth, library_depth, chain_length;
    uint32_t recursion; /* the most times that one stack holds it */
    double self;
    uint64_t path; /* names it across filters and reloads */
    bool is_last;  /* of its parent's rows */
} lc_outline_place;

typedef struct {
    lc_label label;
    uint32_t depth;
    bool is_last;
    uint32_t recursion;
    uint32_t chain_length; /* how many more functions the row stands for */
    const char *chain_end; /* the last of them, whose callees are the row's children */
    double self, total;
    lc_causes causes; /* of total */
} lc_outline_row;

typedef struct {
    const lc_selection *selection;
    lc_tree tree;
    lc_tree_shape shape;
    lc_order order;
    LC_ARRAY(lc_outline_place) places; /* each before its children */
    LC_ARRAY(lc_outline_row) rows;     /* one for each place, from lc_view_outline; otherwise none */
    bool pruned;                       /* cheap rows were left out */
    bool has_bare_roots;               /* which grow as they are unfolded */
    lc_labeller labeller;
} lc_outline_view;

/* Drops the cheapest rows until `limit` are left. A limit of 0 keeps every row. */
lc_outline_view lc_view_outline(const lc_selection *selection, lc_tree_shape shape, lc_order order, size_t limit);

/* A view with no places until it is unfolded. */
lc_outline_view lc_view_foldable_outline(const lc_selection *selection, lc_tree_shape shape, lc_order order);
/* For a search of the whole tree. It may need to be unfolded again. */
void lc_outline_complete(lc_outline_view *view);
bool lc_outline_has_children(const lc_outline_view *view, size_t index);
/* Gives places to the roots, and to the children of each row whose path has a value in `open`. */
void lc_outline_unfold(lc_outline_view *view, const lc_map *open);
/* Opens a row and, again and again, its costliest child, while that matters. Returns the path of the row where that
 * ends. */
uint64_t lc_outline_open_hottest(lc_outline_view *view, lc_outline_place from, lc_map *open);

lc_outline_row lc_outline_row_at(lc_outline_view *view, size_t index);
/* The label's name with the row's chain and recursion, as in `sort → (2 more) → merge (30 deep)`. */
void lc_outline_write_name(const lc_outline_view *view, const lc_outline_row *row, bool unicode, lc_buffer *name);

void lc_outline_view_free(lc_outline_view *view);

#endif
