/* Any metric over time, under a query's filters. */
#ifndef LC_QUERY_ACTIVITY_H
#define LC_QUERY_ACTIVITY_H

#include "query/selection.h"

/* Equal slices of the time from `from` to `to`, in ns. Each has the cost that arose in it, except that for
   `leaked-bytes` it has the largest size that the heap had in it. The caller frees the array. */
typedef struct {
    int64_t from, to;
    LC_ARRAY(double) slices;
    double highest;
    bool estimated;
} lc_activity;

/* Spans the query's times, or else the recording. It has no slices where the profile lacks the metric, has only totals,
   or has no sample that passes, and for `peak-bytes`, which is of one moment. */
lc_activity lc_measure_activity(const lc_profile *profile, lc_query query, size_t slice_count);
/* Likewise, and adds each slice's cost to its element of `causes`, unless the slices are sizes of the heap. */
lc_activity lc_measure_activity_by_cause(const lc_profile *profile, lc_query query, size_t slice_count,
                                         lc_causes *causes);

/* The size of the native heap, summed over processes. */
lc_activity lc_measure_heap(const lc_profile *profile, lc_query query, size_t slice_count);

/* The steps of the above, for a view that keeps several activities apart. */
/* Selects the whole recording, with its moments. False if the profile lacks the metric, or has only totals. */
bool lc_select_moments(const lc_profile *profile, lc_query query, lc_selection *selection);
int64_t lc_end_of_moments(const lc_selection *selection);
/* Whether a sample stands for the time that led up to it, which may cover many slices. */
bool lc_samples_last(const lc_selection *selection);
void lc_spread_moment(lc_activity *activity, const lc_selection *selection, const lc_moment *moment, lc_causes *causes);

#endif
