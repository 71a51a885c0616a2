/* Other metrics that a table shows in extra columns: allocation and GPU time with CPU time, and count with size. An
 * lc_side_metrics owns its sums. */
#ifndef LC_VIEW_SIDE_METRICS_H
#define LC_VIEW_SIDE_METRICS_H

#include "base/map.h"
#include "query/groups/group.h"

enum { LC_MOST_SIDE_METRICS = 2 };
/* The share that earns a row or a line that has no sample of its own. */
#define LC_NOTABLE_SIDE_SHARE 0.02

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
    lc_side_metric items[LC_MOST_SIDE_METRICS];
    size_t count;
} lc_side_metrics;

/* The selection must be that of the query. Without a query, or without such metrics, there are none. */
lc_side_metrics lc_find_side_metrics(const lc_selection *selection, const lc_query *query, lc_grouping by);
void lc_side_metrics_free(lc_side_metrics *side_metrics);

/* Writes the own cost, in each metric, of the group with that lc_group_key. */
void lc_side_metric_values(const lc_side_metrics *side_metrics, uint64_t key, double values[LC_MOST_SIDE_METRICS]);
/* Whether that group has, of its own, more than this share of a side metric. */
bool lc_side_metrics_exceed(const lc_side_metrics *side_metrics, uint64_t key, double share);

/* As lc_group_by, followed by an empty group for each other one that exceeds the share. A line that launches a slow
   kernel, or allocates much, may take too little time for a sample. */
lc_groups lc_group_with_side_metrics(const lc_selection *selection, lc_grouping by, const lc_side_metrics *side_metrics,
                                     double share);

#endif
