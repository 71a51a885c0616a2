/* A metric over time, with a row for each thread; or in a job, for each rank. Threads and ranks are its members.

   Where they outnumber the rows, a row stands for a band of neighbours. A mean would hide one straggler among fifty, so
   a cell counts as working as soon as one of its members does. A chart owns its memory, and borrows the profile. */
#ifndef LC_VIEW_TIMELINE_THREAD_CHART_H
#define LC_VIEW_TIMELINE_THREAD_CHART_H

#include "base/buffer.h"
#include "query/activity.h"

/* Members are counted from 0, in order of rank, or of the threads' first appearance. */
typedef struct {
    uint32_t first, count;
} lc_member_range;

typedef struct {
    /* Shares of what the row's members could have done: of the column's time, or else of the highest cost. */
    float work, wait;
    uint8_t work_cause, wait_cause; /* the lc_cause that has most of each */
    uint32_t workers;               /* the members that were at work */
    uint32_t worker;                /* the last of them */
} lc_chart_cell;

static inline bool lc_cell_shows_work(lc_chart_cell cell) {
    return cell.workers > 0;
}

typedef struct {
    lc_member_range members;
    const char *label;
    lc_chart_cell *cells; /* by column */
} lc_chart_row;

typedef struct {
    bool of_ranks, counts_waits;
    uint32_t member_count; /* also those outside the range that is shown */
    const char **names;    /* by member; NULL outside that range */
    size_t column_count;
    LC_ARRAY(lc_chart_row) rows;
    lc_arena arena;
} lc_thread_chart;

/* The columns are the slices of lc_measure_activity for the whole recording. A range with no count shows all members.
   It has no rows if fewer than two members have a cost, if samples have no times, or if the metric is a balance. */
lc_thread_chart lc_chart_threads(const lc_profile *profile, lc_query query, lc_member_range shown, size_t most_rows,
                                 size_t column_count);
const char *lc_cause_name_in_chart(const lc_thread_chart *chart, lc_cause cause);
/* Adds words such as `ranks 600-615: work 6%, spin 94%; only rank 607 is at work`. */
void lc_describe_cell(lc_buffer *text, const lc_thread_chart *chart, size_t row, size_t column);
void lc_thread_chart_free(lc_thread_chart *chart);

#endif
