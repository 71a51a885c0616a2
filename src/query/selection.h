/* A query applied to a profile: the samples that pass, summed by stack, and the part that each frame plays.
   Every view is a pass or two over a selection, and only ranks and instructions need to look at the samples again.

   A selection owns its memory. It borrows the profile, which must not change while the selection lives. */
#ifndef LC_QUERY_SELECTION_H
#define LC_QUERY_SELECTION_H

#include "base/error.h"
#include "model/profile.h"
#include "query/causes/cause.h"
#include "query/filter/sample_scope.h"
#include "query/margin.h"
#include "query/metric.h"
#include "query/query.h"
#include "query/spans/span_filter.h"

typedef enum {
    LC_ROLE_SHOWN,  /* gets rows of its own */
    LC_ROLE_CALLED, /* library code: charged to the shown frame above it, and listed among what that calls */
    LC_ROLE_HIDDEN, /* as if it were not on the stack */
} lc_role;

typedef struct {
    uint8_t role; /* an lc_role */
    bool mine;
    bool host; /* of a REPL, an editor or LineCost */
} lc_frame_mark;

typedef struct {
    int64_t time;
    double value;
    uint32_t row; /* of the profile's samples */
    uint32_t node;
} lc_moment;

/* The stacks that lead to a sample, in preorder: node i's subtree is the nodes from i up to `end`, and node 0 is the
   empty stack. So a pass upwards meets callers first, and "once under recursion" is one comparison with an `end`.
   All samples of a node have one stack, so whatever derives from the stack, as a cause does, belongs to the node.
   A stack may have lost its outer frames, those of a REPL, so siblings can have the same frame. */
typedef struct {
    lc_frame_id frame;
    uint32_t parent, end;
    lc_cause cause; /* of the samples that end here */
    lc_cost self;   /* of the samples that end here */
    double total;
} lc_node;

typedef struct {
    const lc_profile *profile;
    const char *metric, *unit;
    lc_measure measure;
    bool estimated;
    bool by_time;
    lc_grouping by; /* the query's, for an export; a view may group the selection as it likes */
    lc_sample_scope scope;
    int64_t duration;            /* ns of the recording that the query keeps */
    LC_ARRAY(lc_moment) moments; /* in no order, and only if the query keeps them */
    LC_ARRAY(size_t) rows;       /* of the profile's samples, in order, and only if the query keeps them */
    lc_cost cost;                /* of all samples that pass */
    lc_sampling sampling;
    lc_causes causes;
    double idle; /* the cost of a runtime's idle threads, where it was left out */
    lc_node *nodes;
    uint32_t node_count;
    uint32_t rank_count;       /* 0 unless the profile has two or more; then `passed` is set */
    LC_ARRAY(lc_edge) edges;   /* of the metric and the threads that pass */
    lc_cost *context_costs;    /* by context */
    lc_causes *context_causes; /* likewise */
    double *passed;            /* by sample: its weight, or 0 if it was left out */
    uint32_t *stack_nodes;     /* by stack: its node, or 0 if it has none. NULL with neither ranks nor instructions. */
    lc_frame_mark *marks;      /* by frame */
    bool counts_waits;         /* the metric is of wall time */
    bool nothing_mine;         /* in the whole profile, or in this metric of an import; whatever the filters */
    bool only_mine;            /* the frames that are not shown are those that are not mine */
    bool shows_libraries;      /* no frame is LC_ROLE_CALLED */
    lc_span_filter spans;
    LC_ARRAY(char *) warnings; /* sentences on filters that matched nothing, or left nothing */
} lc_selection;

/* Fails on a bad pattern or a metric that the profile lacks. A query by time needs a profile that kept every sample. */
bool lc_select(const lc_profile *profile, const lc_query *query, lc_selection *selection, lc_error *error);
/* The same, and sooner if the last query on this profile was a similar one. */
typedef struct lc_selection_cache lc_selection_cache;
bool lc_select_with(lc_selection_cache *work, const lc_profile *profile, const lc_query *query, lc_selection *selection,
                    lc_error *error);
void lc_selection_free(lc_selection *selection);

/* The innermost line of mine that launched it, or else where it is marked. */
lc_frame_id lc_span_place(const lc_selection *selection, const lc_span *span);

#endif
