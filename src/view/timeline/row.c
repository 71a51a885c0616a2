#include "view/timeline/row.h"

#include <math.h>

enum { FAN = 8 };

static double value_at(const lc_timeline_row *row, size_t position) {
    const lc_span *span = lc_row_span(row, position);
    return row->role == LC_TRACK_PLOT ? span->size : (double)span->duration;
}

static int64_t end_at(const lc_timeline_row *row, size_t position) {
    const lc_span *span = lc_row_span(row, position);
    return lc_holds_moments(row->role) ? span->start : lc_span_end(span);
}

/* `level` is the digests of one size, or NULL for the spans themselves. */
static inline void take_in(const lc_timeline_row *row, lc_digest *sum, const lc_digest *level, size_t at) {
    lc_digest more = level ? level[at] : (lc_digest){value_at(row, at), value_at(row, at), (uint32_t)at, (uint32_t)at};
    sum->sum += more.sum;
    if (row->role == LC_TRACK_PLOT && value_at(row, more.lowest) < value_at(row, sum->lowest))
        sum->lowest = more.lowest;
    if (more.top > sum->top) sum->highest = more.highest;
    sum->top = LC_MAX(sum->top, more.top);
}

void lc_row_digest(lc_timeline_row *row) {
    if (row->spans.count < FAN) return;
    LC_RESERVE(row->digests, row->spans.count / (FAN - 1));
    const lc_digest *level = NULL;
    for (size_t count = row->spans.count / FAN, size = FAN; count; count /= FAN, size *= FAN) {
        lc_digest *next = row->digests.items + row->digests.count;
        for (size_t i = 0; i < count; i++) {
            next[i] = (lc_digest){0, -INFINITY, (uint32_t)(i * size), (uint32_t)(i * size)};
            for (size_t part = 0; part < FAN; part++) take_in(row, &next[i], level, i * FAN + part);
        }
        row->digests.count += count;
        level = next;
    }
}

lc_piece lc_row_piece(const lc_timeline_row *row, size_t first, size_t count) {
    lc_piece piece = {(uint32_t)first, (uint32_t)count, lc_row_span(row, first)->start, end_at(row, first + count - 1),
                      (lc_digest){0, -INFINITY, (uint32_t)first, (uint32_t)first}};
    const lc_digest *level = NULL;
    for (size_t end = first + count, length = row->spans.count; first < end; first /= FAN, end /= FAN, length /= FAN) {
        while (first < end && first % FAN) take_in(row, &piece.digest, level, first++);
        while (first < end && end % FAN) take_in(row, &piece.digest, level, --end);
        level = level ? level + length : row->digests.items;
    }
    return piece;
}

/* It strides out from `low`, so a near answer is found soon. */
static size_t first_from(const lc_timeline_row *row, size_t low, int64_t time) {
    size_t high = low;
    for (size_t stride = 1; high < row->spans.count && lc_row_span(row, high)->start < time; stride *= 2) {
        low = high + 1;
        high += stride;
    }
    for (high = LC_MIN(high, row->spans.count); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lc_row_span(row, middle)->start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t lc_row_count_before(const lc_timeline_row *row, int64_t time) {
    return first_from(row, 0, time);
}

/* Cells lie at multiples of their width, so that pieces stay the same while the window slides. */
static int64_t start_of_cell(int64_t time, int64_t cell) {
    return time - (time % cell + cell) % cell;
}

void lc_row_cut(const lc_timeline_row *row, lc_window window, size_t cells, lc_pieces *pieces) {
    int64_t cell = (window.to - window.from - 1) / (int64_t)cells + 1;
    size_t at = lc_row_count_before(row, start_of_cell(window.from, cell));
    pieces->count = 0;
    if (at && (row->role == LC_TRACK_PLOT || end_at(row, at - 1) > window.from))
        LC_PUSH(*pieces, lc_row_piece(row, at - 1, 1));
    while (at < row->spans.count && lc_row_span(row, at)->start <= window.to) {
        size_t end = first_from(row, at, start_of_cell(lc_row_span(row, at)->start, cell) + cell);
        if (end - at > 1 && end_at(row, end - 1) - lc_row_span(row, end - 1)->start >= cell) end--;
        LC_PUSH(*pieces, lc_row_piece(row, at, end - at));
        at = end;
    }
}
