/* Totals, callers and callees for a profile that has edges in the place of stacks. */
#ifndef LC_QUERY_EDGES_H
#define LC_QUERY_EDGES_H

#include "query/callers.h"

typedef struct {
    lc_frame_id frame; /* any frame of the group */
    double total;
} lc_edge_total;

typedef LC_ARRAY(lc_edge_total) lc_edge_totals;

/* A row for each group of shown frames that costs something: its own cost and that of the calls that leave it. Edges
   count a cycle's cost once for each turn, so a member's total is an upper bound: at most that of its whole cycle.
   The caller frees the array. */
lc_edge_totals lc_totals_by_edges(const lc_selection *selection, lc_grouping by);

lc_neighbourhood lc_neighbours_by_edges(const lc_selection *selection, const bool *matches);

#endif
