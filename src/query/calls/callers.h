/* Who calls some frames, and what they call. A sample counts for the caller of its outermost match and for the callee
   of its innermost one, so under any recursion each list adds up to the total and no more. */
#ifndef LC_QUERY_CALLS_CALLERS_H
#define LC_QUERY_CALLS_CALLERS_H

#include "query/selection.h"

typedef struct {
    lc_frame_id frame; /* 0 for the samples with no caller shown, or with no callee */
    lc_cost cost;
    lc_causes causes;
} lc_neighbour;

typedef LC_ARRAY(lc_neighbour) lc_neighbours;

/* The caller frees both arrays, which are in no order. */
typedef struct {
    lc_cost total;
    lc_neighbours callers; /* the nearest shown frames above */
    lc_neighbours callees; /* the frames just below, shown or not */
} lc_neighbourhood;

/* `matches` has an element for each of the profile's frames. */
lc_neighbourhood lc_find_neighbours(const lc_selection *selection, const bool *matches);
/* Likewise, but the callees are those of callee.h. */
lc_neighbourhood lc_find_neighbours_as_written(const lc_selection *selection, const bool *matches);

/* Adds up those of one function or file, and puts the costliest first. The caller frees the array. */
lc_neighbours lc_merge_neighbours(const lc_profile *profile, const lc_neighbours *neighbours, lc_grouping by);
lc_causes lc_neighbours_causes(const lc_neighbours *neighbours);

#endif
