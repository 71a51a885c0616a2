/* What grew and what shrank, as rows and in words. A view owns its rows, and borrows the diff.

   For a flame graph, give lc_lay_out_flame the tree of lc_diff_tree_of, and colour each box by lc_change_heat. */
#ifndef LC_VIEW_DIFF_H
#define LC_VIEW_DIFF_H

#include "query/diff/diff.h"
#include "view/labels/label.h"
#include "view/wording/summary.h"
#include "view/wording/units.h"

typedef struct {
    lc_label label;         /* as in the new run, if that has it */
    lc_frame_id old_frame;  /* in the join, or 0 */
    uint32_t old_line;      /* or 0 */
    const char *old_source; /* of a line that was edited; otherwise NULL */
    lc_change self, total;
    lc_causes causes; /* of the new self */
} lc_diff_row;

typedef struct {
    const lc_diff *diff;
    lc_grouping by;
    bool of_totals; /* the rows are ranked by their totals, so those are what to show */
    LC_ARRAY(lc_diff_row) rows;
    size_t left_out, left_out_significant; /* rows past the limit that have a cost to show */
    lc_labeller labeller;
} lc_diff_view;

/* The largest change comes first. A limit of 0 keeps every row, even those with no cost of their own. */
lc_diff_view lc_view_diff(const lc_diff *diff, lc_grouping by, lc_order order, size_t limit);
void lc_diff_view_free(lc_diff_view *view);

static inline const lc_change *lc_shown_change(const lc_diff_view *view, const lc_diff_row *row) {
    return view->of_totals ? &row->total : &row->self;
}

/* The headline compares the totals. The caveats are those of both runs, and their filters' warnings. */
lc_summary lc_summarise_diff(const lc_diff *diff);

/* A sentence on a row, or else the total, that grew significantly by more than `percent` of the old total. NULL if
   none did. The caller frees it. */
char *lc_find_regression(const lc_diff *diff, lc_grouping by, double percent);

/* From -1 (blue: it vanished) to 1 (red: it is new). It is 0 for a change within noise. */
double lc_change_heat(const lc_change *change);

/* `+1.38 s` */
lc_figure lc_growth_figure(const lc_diff *diff, const lc_change *change);
/* `+57%` and `12x` of its own old cost, or `new` or `gone`. */
lc_figure lc_ratio_figure(const lc_change *change);
lc_figure lc_run_figure(const lc_diff *diff, const lc_change *change, lc_compared_run run);
/* `1.20 s to 2.58 s: +1.38 s (+115%)`, and `, within noise` if it is. The caller frees it. */
char *lc_describe_change(const lc_diff *diff, const lc_change *change);

#endif
