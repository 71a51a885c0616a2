#include "query/spans/sieve.h"

#include "query/filter.h"

lc_span_sieve lc_span_sieve_for(const lc_selection *selection, const lc_query *query) {
    /* The filters have been checked, and have given their warnings. */
    lc_selection quiet = {.profile = selection->profile};
    lc_error ignored;
    lc_reason *reasons = lc_find_reasons(selection);
    lc_span_sieve sieve = {selection->profile, lc_filter_stacks(&quiet, query, reasons, &ignored),
                           lc_filter_contexts(&quiet, query), query->by_time ? query->from : INT64_MIN,
                           query->by_time ? query->to : INT64_MAX};
    free(reasons);
    lc_selection_free(&quiet);
    return sieve;
}

void lc_span_sieve_free(lc_span_sieve *sieve) {
    free(sieve->stack_verdicts);
    free(sieve->context_verdicts);
}
