/* A timeline: tracks from top to bottom, each a line for its title and then its rows. A span is in the first row that
   is free, so zones lie below those around them, and ranges that overlap lie apart. It borrows the profile. */
#ifndef LC_VIEW_TIMELINE_TIMELINE_H
#define LC_VIEW_TIMELINE_TIMELINE_H

#include "view/timeline/row.h"

enum { LC_PLOT_LINES = 3, LC_MOST_ROWS_IN_A_TRACK = 200 };

typedef struct {
    const char *title, *remark;
    size_t line;
    double low, high; /* of a plot's scale */
} lc_timeline_track;

typedef struct {
    const lc_profile *profile;
    LC_ARRAY(lc_timeline_track) tracks;
    LC_ARRAY(lc_timeline_row) rows;
    size_t line_count;
    lc_window whole;
    lc_window home; /* the filter's part of that */
    lc_arena arena;
} lc_timeline;

lc_timeline lc_timeline_for(const lc_span_filter *filter);
void lc_timeline_free(lc_timeline *timeline);

static inline size_t lc_row_lines(const lc_timeline_row *row) {
    return row->role == LC_TRACK_PLOT ? LC_PLOT_LINES : 1;
}

/* The first row that reaches down to that line, or else the count of rows. */
size_t lc_timeline_row_at(const lc_timeline *timeline, size_t line);

typedef struct {
    size_t row, position;
} lc_timeline_spot;

/* Moves on to the next span whose name or text is wanted, row by row and round again. `wanted` is by string. */
bool lc_timeline_search(const lc_timeline *timeline, const bool *wanted, bool forwards, lc_timeline_spot *spot);

/* The nearest window that lies within the whole. Any numbers will do. */
lc_window lc_timeline_window(const lc_timeline *timeline, double from, double width);

/* How high in its plot a value lies, from 0 to 1. */
double lc_plot_height(const lc_timeline_track *track, double value);

/* The colour that it was given, or else one of a few by its name, as 0xRRGGBB. */
uint32_t lc_span_color(const lc_profile *profile, const lc_span *span);

#endif
