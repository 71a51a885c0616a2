/* The invocations of zones, tracked calls and kernels. They point into the profile. */
#ifndef LC_QUERY_SPANS_INVOCATIONS_H
#define LC_QUERY_SPANS_INVOCATIONS_H

#include "query/spans/growth.h"
#include "query/spans/span_filter.h"

enum { LC_FIRST_INVOCATIONS = 5 };

typedef LC_ARRAY(const lc_span *) lc_span_list;

typedef struct {
    const lc_span *span;
    double cpu, gpu; /* ns, or NAN where there is none or it cannot be told */
} lc_invocation;

typedef struct {
    size_t count;
    double total, median, p99, longest; /* ns */
    lc_power_law growth;
} lc_call_figures;

typedef struct {
    lc_frame_id frame;
    bool launched; /* it is no match itself, but a match launched it */
    lc_call_figures figures;
} lc_call_kind;

/* Kernels that a match launched are the invocations only where nothing else is. They are always among the kinds. */
typedef struct {
    lc_span_list spans; /* in no order */
    lc_call_figures figures;
    LC_ARRAY(lc_invocation) first;
    LC_ARRAY(lc_point) points;    /* of those that have a size; none for five invocations or fewer */
    LC_ARRAY(lc_call_kind) kinds; /* the costliest first */
    bool mixed;                   /* they have more than one name, so no growth is fitted to them all */
} lc_invocations;

/* `matches` is by frame. */
lc_invocations lc_find_invocations(const lc_span_filter *filter, const bool *matches);
void lc_invocations_free(lc_invocations *found);

#endif
