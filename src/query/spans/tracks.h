/* The spans that pass a filter, at any time, grouped by where they ran. */
#ifndef LC_QUERY_SPANS_TRACKS_H
#define LC_QUERY_SPANS_TRACKS_H

#include "query/spans/span_filter.h"

/* In a process with more tasks, their zones go to the threads on which they began. */
enum { LC_MOST_TASK_TRACKS = 64 };

typedef enum { LC_TRACK_THREAD, LC_TRACK_MARKS, LC_TRACK_TASK, LC_TRACK_QUEUE, LC_TRACK_PLOT } lc_track_role;

/* Places in the profile's spans. */
typedef LC_ARRAY(uint32_t) lc_span_ids;

typedef struct {
    lc_track_role role;
    lc_process_id process;
    lc_thread_id thread; /* for a task or a plot, one of those that it ran on */
    uint32_t which;      /* the thread, the task, or the name of the plot */
    lc_span_ids spans;   /* by start; and of two that start together, the outer first */
} lc_span_track;

typedef LC_ARRAY(lc_span_track) lc_span_tracks;

/* By process: its threads with their marks, then its tasks, GPU queues and plots. */
lc_span_tracks lc_find_tracks(const lc_span_filter *filter);
void lc_span_tracks_free(lc_span_tracks *tracks);

#endif
