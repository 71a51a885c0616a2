/* Nests one thread's timed events into intervals, and turns each interval's self time into samples. */
#ifndef LC_FORMAT_COMMON_INTERVALS_H
#define LC_FORMAT_COMMON_INTERVALS_H

#include "model/profile.h"

typedef enum { LC_EVENT_WHOLE, LC_EVENT_BEGIN, LC_EVENT_END } lc_event_kind;

typedef struct {
    int64_t start, end; /* ns; equal, unless the event is whole */
    int64_t order;      /* in the file */
    lc_frame_id frame;  /* an end need not have one */
    lc_event_kind kind;
} lc_timed_event;

/* An interval lies within the last one before it that is one level less deep, and overlaps none of its own depth.
   The leaf of its stack is its own frame. */
typedef struct {
    int64_t start, end;
    lc_stack_id stack;
    uint32_t depth;
} lc_interval;

typedef LC_ARRAY(lc_interval) lc_intervals;

/* Counts of what did not nest. */
typedef struct {
    size_t never_begun, never_ended, overlapping;
} lc_nesting_faults;

/* Takes the events in the order of the file, and overwrites them: event i is then that of interval i, with its own
   times, and is a BEGIN only if it never ended. Its order may be negated. Adds to the faults. The caller frees the
   result. */
lc_intervals lc_nest_events(lc_profile *profile, lc_timed_event *events, size_t count, lc_nesting_faults *faults);

/* Each stretch in which an interval is the innermost becomes a sample, weighed in microseconds. */
void lc_sample_intervals(lc_profile *profile, const lc_intervals *intervals, lc_context_id context,
                         lc_metric_id metric);

#endif
