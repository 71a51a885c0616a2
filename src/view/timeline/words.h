/* What a timeline says of its axis and its pieces. */
#ifndef LC_VIEW_TIMELINE_WORDS_H
#define LC_VIEW_TIMELINE_WORDS_H

#include "base/buffer.h"
#include "view/timeline/timeline.h"
#include "view/wording/units.h"

/* Round times in a window, at most `most` steps apart in all. */
typedef struct {
    int64_t first, step;
} lc_ticks;

lc_ticks lc_ticks_for(lc_window window, int most);
/* A time with enough digits to tell it from one that is `step` later. */
lc_figure lc_moment_figure(int64_t time, int64_t step);

/* The span that a piece is drawn and named as: its longest, or its highest. */
static inline const lc_span *lc_piece_span(const lc_timeline_row *row, const lc_piece *piece) {
    return lc_row_span(row, piece->digest.highest);
}

/* Adds its figures, as in `30.0 ms at 1.2043 s, size 4`. */
void lc_describe_piece(const lc_timeline_row *row, const lc_piece *piece, lc_buffer *text);

#endif
