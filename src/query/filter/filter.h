/* Applies a query's filters to frames, stacks and contexts, for lc_select. A filter that matches nothing adds a warning
 * to the selection. */
#ifndef LC_QUERY_FILTER_FILTER_H
#define LC_QUERY_FILTER_FILTER_H

#include "query/causes/stack_causes.h"

/* Fills in the marks, and the flags that describe them. */
bool lc_mark_frames(lc_selection *selection, const lc_query *query, lc_error *error);

/* For each stack or context: 0 if it passes, or else one more than the index of the first filter that drops it.
   The caller frees the array. */
uint32_t *lc_filter_stacks(lc_selection *selection, const lc_query *query, const lc_stack_cause *stack_causes,
                           lc_error *error);
uint32_t *lc_filter_contexts(lc_selection *selection, const lc_query *query);

/* Whether --under or --only names the cause. */
bool lc_asks_for_cause(const lc_query *query, lc_cause cause);

#endif
