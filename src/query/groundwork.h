/* The part of a selection's work that most filters do not change. Whoever asks one profile many questions keeps it,
   so that a new filter takes time for the distinct stacks, and none for the samples. */
#ifndef LC_QUERY_GROUNDWORK_H
#define LC_QUERY_GROUNDWORK_H

#include "query/stack_causes.h"

typedef struct {
    lc_stack_id stack;
    lc_context_id context;
    lc_cost cost;
} lc_sum;

/* Zeroed, it is empty. It owns its memory, and must be freed when its profile changes. */
struct lc_groundwork {
    lc_sample_scope scope;
    LC_ARRAY(lc_sum) sums; /* of the samples in that scope, one for each stack and context */
    bool any_weighed, is_exact;

    lc_stack_cause *stack_causes; /* by stack, or NULL */
    lc_frame_mark *marks;         /* that they were found with */
    bool counts_waits;
};

/* Each brings its part up to date. */
void lc_sum_samples(lc_groundwork *work, const lc_profile *profile, lc_sample_scope scope);
void lc_update_stack_causes(lc_groundwork *work, const lc_selection *selection);

void lc_groundwork_free(lc_groundwork *work);

#endif
