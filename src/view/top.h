/* The costliest lines, functions or threads, as rows. A view owns its rows, and borrows the selection. */
#ifndef LC_VIEW_TOP_H
#define LC_VIEW_TOP_H

#include "view/label.h"

typedef struct {
    lc_label label;
    lc_cost self;
    lc_causes causes; /* of self */
    double total;
    const char *mostly_in; /* or NULL */
} lc_top_row;

typedef struct {
    const lc_selection *selection;
    lc_grouping by;
    bool of_compilation; /* so `mostly_in` is what was compiled */
    LC_ARRAY(lc_top_row) rows;
    size_t left_out; /* rows past the limit that have a cost of their own */
    double left_out_cost;
    lc_labeller labeller;
} lc_top_view;

/* A limit of 0 keeps every row. */
lc_top_view lc_view_top(const lc_selection *selection, lc_grouping by, size_t limit);

/* For the report: my lines, or all functions where nothing is mine, down to where they stop mattering. The rest comes
   last, because nobody can act on it. */
lc_top_view lc_view_highlights(const lc_selection *selection, size_t limit);
/* Likewise, the methods that were compiled. */
lc_top_view lc_view_compiled(const lc_selection *selection, size_t limit);

void lc_top_view_free(lc_top_view *view);

#endif
