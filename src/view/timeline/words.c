#include "view/timeline/words.h"

#include <stdio.h>

lc_ticks lc_ticks_for(lc_window window, int most) {
    int64_t least = (window.to - window.from - 1) / LC_MAX(most, 4) + 1, power = 1;
    while (power * 5 < least) power *= 10;
    int64_t step = power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
    return (lc_ticks){window.from + (step - window.from % step) % step, step};
}

lc_figure lc_moment_figure(int64_t time, int64_t step) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (!time) return (lc_figure){"0 s"};
    size_t unit = 0;
    int64_t scale = 1;
    for (; unit + 1 < LC_COUNT_OF(units) && llabs(time) >= scale * 1000; unit++) scale *= 1000;
    int decimals = 0;
    for (int64_t last_digit = scale; last_digit > LC_MAX(step, 1); last_digit /= 10) decimals++;
    lc_figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, (double)time / (double)scale, units[unit]);
    return figure;
}

static void describe_crowd(const lc_timeline_row *row, const lc_piece *piece, lc_buffer *text) {
    const lc_span *highest = lc_piece_span(row, piece);
    lc_figure count = lc_count_figure(piece->count);
    if (row->role == LC_TRACK_PLOT)
        lc_buffer_format(text, "%s points from %s to %s", count.text,
                         lc_count_figure(lc_row_span(row, piece->digest.lowest)->size).text,
                         lc_count_figure(highest->size).text);
    else if (row->role == LC_TRACK_MARKS)
        lc_buffer_format(text, "one of %s marks", count.text);
    else
        lc_buffer_format(text, "%s, the longest of %s that take %s",
                         lc_value_figure((double)highest->duration, "ns").text, count.text,
                         lc_value_figure(piece->digest.sum, "ns").text);
}

void lc_describe_piece(const lc_timeline_row *row, const lc_piece *piece, lc_buffer *text) {
    const lc_span *span = lc_piece_span(row, piece);
    if (piece->count > 1)
        describe_crowd(row, piece, text);
    else if (row->role == LC_TRACK_PLOT)
        lc_buffer_add_text(text, lc_count_figure(span->size).text);
    else if (row->role == LC_TRACK_MARKS && !span->duration)
        lc_buffer_add_text(text, "marked");
    else
        lc_buffer_add_text(text, lc_value_figure((double)span->duration, "ns").text);
    int64_t step = piece->end > piece->start ? (piece->end - piece->start) / 10 : llabs(piece->start) / 100000;
    lc_buffer_format(text, " at %s", lc_moment_figure(piece->start, LC_MIN(step, llabs(piece->start) / 100)).text);
    if (piece->count == 1 && row->role != LC_TRACK_PLOT && span->flags & LC_SPAN_HAS_SIZE)
        lc_buffer_format(text, ", size %s", lc_count_figure(span->size).text);
    if (span->flags & LC_SPAN_LEFT_OPEN) lc_buffer_add_text(text, ", never ended");
}
