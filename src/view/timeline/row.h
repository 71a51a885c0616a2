/* One row of a timeline: spans in order of time, of which none overlaps another. It borrows the profile's spans.
   Cutting a window into pieces takes time by the window's cells, however many spans they hold. */
#ifndef LC_VIEW_TIMELINE_ROW_H
#define LC_VIEW_TIMELINE_ROW_H

#include "query/spans/tracks.h"

/* Of some spans' values: their durations, or in a plot their sizes. The last two are positions in the
   row, and only a plot has a lowest. */
typedef struct {
    double sum, top;
    uint32_t lowest, highest;
} lc_digest;

typedef struct {
    const lc_span *all;
    lc_span_ids spans;
    lc_track_role role;
    size_t track, line;
    LC_ARRAY(lc_digest) digests; /* of each 8 spans, then of each 64, and so on */
} lc_timeline_row;

/* One span; or neighbours that begin in one cell and are each shorter than it. */
typedef struct {
    uint32_t first, count;
    int64_t start, end;
    lc_digest digest;
} lc_piece;

typedef LC_ARRAY(lc_piece) lc_pieces;

typedef struct {
    int64_t from, to;
} lc_window;

static inline const lc_span *lc_row_span(const lc_timeline_row *row, size_t position) {
    return &row->all[row->spans.items[position]];
}

static inline bool lc_holds_moments(lc_track_role role) {
    return role == LC_TRACK_MARKS || role == LC_TRACK_PLOT;
}

/* Comes after the last span is added. */
void lc_row_digest(lc_timeline_row *row);
lc_piece lc_row_piece(const lc_timeline_row *row, size_t first, size_t count);
/* How many spans begin before that time. */
size_t lc_row_count_before(const lc_timeline_row *row, int64_t time);
/* Replaces the pieces, with about two for each cell at most. A plot's first may lie before the window. */
void lc_row_cut(const lc_timeline_row *row, lc_window window, size_t cells, lc_pieces *pieces);

#endif
