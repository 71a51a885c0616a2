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

#endif
