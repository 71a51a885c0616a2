/* Which spans a selection keeps. The filters see a span's zones as its stack, unless it has the stack that launched it.
 */
#ifndef LC_QUERY_SPANS_SIEVE_H
#define LC_QUERY_SPANS_SIEVE_H

#include "model/profile.h"

typedef struct {
    const lc_profile *profile;
    uint32_t *stack_verdicts, *context_verdicts; /* 0 for those that pass; or both NULL, and all pass */
    int64_t from, to;
} lc_span_sieve;

static inline lc_span_sieve lc_every_span(const lc_profile *profile) {
    return (lc_span_sieve){profile, NULL, NULL, INT64_MIN, INT64_MAX};
}

/* Whatever its time. */
static inline bool lc_span_passes(const lc_span_sieve *sieve, const lc_span *span) {
    lc_stack_id stack = span->stack ? span->stack : sieve->profile->contexts.items[span->context].zones;
    return !sieve->stack_verdicts || (!sieve->context_verdicts[span->context] && !sieve->stack_verdicts[stack]);
}

static inline bool lc_span_begins_in_time(const lc_span_sieve *sieve, const lc_span *span) {
    return span->start >= sieve->from && span->start < sieve->to;
}

static inline int64_t lc_span_end(const lc_span *span) {
    return span->start + LC_MAX(span->duration, 0);
}

static inline bool lc_span_reaches_into_time(const lc_span_sieve *sieve, const lc_span *span) {
    return span->start < sieve->to && (span->start >= sieve->from || lc_span_end(span) > sieve->from);
}

/* The function that stands for what the context's spans are. */
static inline const lc_function *lc_context_kind(const lc_profile *profile, lc_context_id context) {
    return lc_frame_function(profile, lc_context_zone(profile, context));
}

#endif
