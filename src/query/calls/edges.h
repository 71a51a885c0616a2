/* Totals, callers and callees for a profile that has only caller-callee edges and no stacks, as callgrind writes. */
#ifndef LC_QUERY_CALLS_EDGES_H
#define LC_QUERY_CALLS_EDGES_H

#include "query/calls/callers.h"

/* The callee of every edge, where a table gives totals but does not say what was called. */
#define LC_UNKNOWN_CALLEES "[unknown callees]"

typedef struct {
    lc_frame_id frame; /* any frame of the group */
    double total;
} lc_edge_total;

typedef LC_ARRAY(lc_edge_total) lc_edge_totals;

/* A row for each group of shown frames that costs something: its own cost and that of the calls that leave it. Edges
   count a cycle's cost once for each turn, so a member's total is an upper bound: at most that of its whole cycle.
   The caller frees the array. */
lc_edge_totals lc_totals_by_edges(const lc_selection *selection, lc_grouping by);

/* What some part of a profile cost in one metric. All is borrowed. */
typedef struct {
    const lc_profile *profile;
    const double *own; /* by frame */
    const lc_edge *edges;
    size_t edge_count;
} lc_call_costs;

/* Each frame's total, bounded in the same way. The caller frees the array. */
double *lc_totals_of_frames(const lc_call_costs *costs);

lc_neighbourhood lc_neighbours_by_edges(const lc_selection *selection, const bool *matches);

#endif
