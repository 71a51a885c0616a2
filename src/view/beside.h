/* The metrics that stand beside the one asked for: allocation and GPU time beside CPU time, and count beside size.
   It owns its sums. */
#ifndef LC_VIEW_BESIDE_H
#define LC_VIEW_BESIDE_H

#include "base/map.h"
#include "query/group.h"

enum { LC_MOST_BESIDE = 2 };
/* The share that earns a row or a line that has no sample of its own. */
#define LC_NOTABLE_BESIDE 0.02

typedef struct {
    const char *metric, *unit, *heading;
    bool estimated;
    double whole;
    lc_groups groups;
    lc_map rows; /* from a group's key to one more than its row */
} lc_side_metric;

/* It has no heading, and does not borrow the selection. */
lc_side_metric lc_side_metric_of(const lc_selection *selection, lc_grouping by);
void lc_side_metric_free(lc_side_metric *side);

typedef struct {
    lc_side_metric items[LC_MOST_BESIDE];
    size_t count;
} lc_beside;

/* The selection must be that of the query. Without a query, or without such metrics, nothing stands beside it. */
lc_beside lc_find_beside(const lc_selection *selection, const lc_query *query, lc_grouping by);
void lc_beside_free(lc_beside *beside);

/* Writes the own cost, in each metric, of the group with that lc_group_key. */
void lc_beside_values(const lc_beside *beside, uint64_t key, double values[LC_MOST_BESIDE]);
/* Whether that group has, of its own, more than this share of a metric beside. */
bool lc_beside_exceeds(const lc_beside *beside, uint64_t key, double share);

/* As lc_group_by, followed by an empty group for each other one that exceeds the share. A line that launches a slow
   kernel, or allocates much, may take too little time for a sample. */
lc_groups lc_group_beside(const lc_selection *selection, lc_grouping by, const lc_beside *beside, double share);

#endif
