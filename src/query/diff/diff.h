/* One query applied to two runs: what grew and what shrank, as rows and as a tree.

       lc_join *join = lc_join_runs(old, new);       once
       lc_select_diff(join, &query, &diff, &error);  for each query
       lc_diff_by, lc_diff_tree_of, or view/diff.h

   A diff owns its memory, and borrows the join. Label and lay out its frames with `runs[LC_NEW].costs`, which knows
   those of both runs. */
#ifndef LC_QUERY_DIFF_DIFF_H
#define LC_QUERY_DIFF_DIFF_H

#include "query/calls/tree.h"
#include "query/diff/join.h"
#include "query/groups/group.h"

typedef struct {
    double cost[LC_RUN_COUNT], variance[LC_RUN_COUNT];
    bool significant; /* beyond sampling noise, allowing for how many were tested with it */
} lc_change;

static inline double lc_growth(const lc_change *change) {
    return change->cost[LC_NEW] - change->cost[LC_OLD];
}

typedef struct {
    lc_selection costs;
    lc_profile *noise;      /* the run with variances for weights, or NULL if it is exact */
    lc_selection variances; /* of that */
} lc_diff_run;

typedef struct {
    const lc_join *join;
    lc_diff_run runs[LC_RUN_COUNT];
    lc_change total;
} lc_diff;

/* Fails as lc_select does, and where the runs do not have the same metric in the same unit. */
bool lc_select_diff(const lc_join *join, const lc_query *query, lc_diff *diff, lc_error *error);
void lc_diff_free(lc_diff *diff);

/* Whether both runs have the metric, in one unit. */
bool lc_share_metric(const lc_join *join, const char *name);

/* As an lc_group. Its frame is the new run's, if that has the group. */
typedef struct {
    lc_frame_id frame, old_frame;
    lc_context_id context;
    lc_change self, total;
    lc_causes causes; /* of the new self */
} lc_diff_group;

/* In the new run's order, and then those that only the old one has. The caller frees the array. */
typedef LC_ARRAY(lc_diff_group) lc_diff_groups;

lc_diff_groups lc_diff_by(const lc_diff *diff, lc_grouping by);

/* The calls of both runs, top down. A branch costs the sum of the two, so what vanished is as wide as what appeared. */
typedef struct {
    lc_tree tree;
    LC_ARRAY(lc_change) changes; /* by branch, of its total */
} lc_diff_tree;

lc_diff_tree lc_diff_tree_of(const lc_diff *diff);
void lc_diff_tree_free(lc_diff_tree *tree);

#endif
