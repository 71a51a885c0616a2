/* Caches the sums of samples and the causes of stacks, which most filters do not change. With it, a new filter takes
 * time in proportion to the distinct stacks, and not to the samples. */
#ifndef LC_QUERY_SELECTION_CACHE_H
#define LC_QUERY_SELECTION_CACHE_H

#include "query/causes/stack_causes.h"

typedef struct {
    lc_stack_id stack;
    lc_context_id context;
    lc_cost cost;
} lc_sum;

/* Zeroed, it is empty. It owns its memory, and must be freed when its profile changes. */
struct lc_selection_cache {
    lc_sample_scope scope;
    LC_ARRAY(lc_sum) sums; /* of the samples in that scope, one for each stack and context */
    bool any_weighed, is_exact;

    lc_stack_cause *stack_causes; /* by stack, or NULL */
    lc_frame_mark *marks;         /* that they were found with */
    bool counts_waits;
};

/* Each brings its part up to date. */
void lc_sum_samples(lc_selection_cache *cache, const lc_profile *profile, lc_sample_scope scope);
void lc_update_stack_causes(lc_selection_cache *cache, const lc_selection *selection);

void lc_selection_cache_free(lc_selection_cache *cache);

#endif
