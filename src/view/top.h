/* The costliest lines, functions or threads, as rows. A view owns its rows, and borrows the selection. */
#ifndef LC_VIEW_TOP_H
#define LC_VIEW_TOP_H

#include "query/groups/group.h"
#include "view/labels/label.h"
#include "view/side_metrics.h"

typedef struct {
    lc_label label;
    double share; /* of the wrapper's cost, from 0 to 1 */
} lc_caller_row;

typedef struct {
    const lc_caller_row *items; /* costliest first */
    size_t count, left_out;
} lc_called_from;

typedef struct {
    lc_label label;
    lc_frame_id frame; /* its costliest, or 0 */
    uint64_t key;      /* its lc_group_key */
    lc_cost self;
    double margin;            /* of self, or NAN */
    lc_causes causes;         /* of self */
    lc_rank_stats rank_stats; /* likewise, where lc_has_rank_stats */
    double total;
    double side_metrics[LC_MOST_SIDE_METRICS];
    const char *mostly_in;      /* or NULL */
    lc_called_from called_from; /* see wrappers.h */
} lc_top_row;

typedef struct {
    const lc_selection *selection;
    lc_grouping by;       /* statements count as lines */
    lc_grouping grouping; /* as it was asked for */
    bool of_compilation;  /* so `mostly_in` is what was compiled */
    lc_side_metrics side_metrics;
    LC_ARRAY(lc_top_row) rows;
    size_t left_out; /* rows past the limit that have a cost of their own */
    double left_out_cost;
    size_t tied; /* how many of the first rows the samples cannot rank, or 0 */
    lc_labeller labeller;
} lc_top_view;

/* A limit of 0 keeps every row, even those with no cost of their own. */
lc_top_view lc_view_top(const lc_selection *selection, lc_grouping by, lc_order order, size_t limit);
/* Likewise, with other metrics beside it. The selection must be that of the query. With `unsampled`, a notable share of
   one of those earns a row too, while there is room. */
lc_top_view lc_view_top_with_side_metrics(const lc_selection *selection, const lc_query *query, size_t limit,
                                          bool unsampled);
/* For a view that has no side metrics yet. The query is as for lc_find_side_metrics. */
void lc_top_add_side_metrics(lc_top_view *view, const lc_query *query);

/* For the report: the rows down to where they stop mattering. The rest comes last, because nobody can act on it. Where
   nothing is mine, functions stand in for statements. With a query, which must be the selection's, other metrics stand
   beside it, and a row that has much of one of those is kept past the limit. */
lc_top_view lc_view_highlights(const lc_selection *selection, const lc_query *query, lc_grouping by, size_t limit);

/* Whether the cost is spread so thinly over my statements that my functions are the better answer. */
bool lc_is_flat(const lc_selection *selection);

/* A sentence if the first rows cannot be told apart, or else NULL. The caller frees it. */
char *lc_top_describe_tie(const lc_top_view *view);

/* The rows that stand for something, and so are not the rest. */
size_t lc_top_named_rows(const lc_top_view *view);
/* Leaves out the last of those, in a view of highlights. */
void lc_top_drop_row(lc_top_view *view);

void lc_top_view_free(lc_top_view *view);

#endif
