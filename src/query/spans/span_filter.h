/* Which spans pass a query's filters. Patterns are matched against the stack that launched a span, or else its zones.
 */
#ifndef LC_QUERY_SPANS_SPAN_FILTER_H
#define LC_QUERY_SPANS_SPAN_FILTER_H

#include "model/profile.h"

typedef struct {
    const lc_profile *profile;
    uint32_t *stack_verdicts, *context_verdicts; /* 0 for those that pass; or both NULL, and all pass */
    int64_t from, to;
} lc_span_filter;

static inline lc_span_filter lc_every_span(const lc_profile *profile) {
    return (lc_span_filter){profile, NULL, NULL, INT64_MIN, INT64_MAX};
}

/* Whatever its time. */
static inline bool lc_span_passes(const lc_span_filter *filter, const lc_span *span) {
    lc_stack_id stack = span->stack ? span->stack : filter->profile->contexts.items[span->context].zones;
    return !filter->stack_verdicts || (!filter->context_verdicts[span->context] && !filter->stack_verdicts[stack]);
}

static inline bool lc_span_begins_in_time(const lc_span_filter *filter, const lc_span *span) {
    return span->start >= filter->from && span->start < filter->to;
}

static inline int64_t lc_span_end(const lc_span *span) {
    return span->start + LC_MAX(span->duration, 0);
}

static inline bool lc_span_reaches_into_time(const lc_span_filter *filter, const lc_span *span) {
    return span->start < filter->to && (span->start >= filter->from || lc_span_end(span) > filter->from);
}

/* The function that stands for what the context's spans are. */
static inline const lc_function *lc_context_kind(const lc_profile *profile, lc_context_id context) {
    return lc_frame_function(profile, lc_context_zone(profile, context));
}

#endif
