/* The timeline's lines in a window, and all that is known of one piece. */
#include <math.h>

#include "request.h"
#include "view/calls.h"
#include "view/timeline/words.h"

enum { MOST_CELLS = 8192, MOST_LINES = 512, CELLS_FOR_A_TICK = 60 };

/* As web/src/timeline/scene.ts reads it. `low`, `high` and `last` are heights in a plot. */
typedef struct {
    double row, first, count, start, end, busy, color, name, low, high, last;
} record;

static size_t whole_field(const lc_request *request, const char *name, size_t least, size_t most) {
    return (size_t)fmin(fmax(lc_request_number(request, name, 0), (double)least), (double)most);
}

static void put_window(lc_reply *reply, const char *name, lc_window window) {
    lc_reply_open(reply, name, '{');
    lc_reply_number(reply, "from", (double)window.from);
    lc_reply_number(reply, "to", (double)window.to);
    lc_reply_close(reply, '}');
}

static void put_ticks(lc_reply *reply, lc_window window, size_t cells) {
    lc_ticks ticks = lc_ticks_for(window, (int)cells / CELLS_FOR_A_TICK);
    lc_reply_open(reply, "ticks", '[');
    for (int64_t time = ticks.first; time <= window.to; time += ticks.step) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_number(reply, "time", (double)time);
        lc_reply_text(reply, "label", lc_moment_figure(time, ticks.step).text);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
}

static void put_pieces(lc_reply *reply, const lc_timeline *timeline, size_t index, const lc_pieces *pieces,
                       lc_strings *names) {
    const lc_timeline_row *row = &timeline->rows.items[index];
    const lc_timeline_track *track = &timeline->tracks.items[row->track];
    for (size_t i = 0; i < pieces->count; i++) {
        const lc_piece *piece = &pieces->items[i];
        const lc_span *span = lc_piece_span(row, piece);
        const lc_function *kind = lc_context_kind(timeline->profile, span->context);
        record each = {(double)index,
                       piece->first,
                       piece->count,
                       (double)piece->start,
                       (double)piece->end,
                       piece->digest.sum,
                       lc_span_color(timeline->profile, span),
                       lc_intern(names, lc_profile_text(timeline->profile, kind->name)),
                       lc_plot_height(track, lc_row_span(row, piece->digest.lowest)->size),
                       lc_plot_height(track, span->size),
                       lc_plot_height(track, lc_row_span(row, piece->first + piece->count - 1)->size)};
        lc_buffer_add(&reply->bytes, &each, sizeof each);
    }
}

static void put_row(lc_reply *reply, const lc_timeline *timeline, size_t index) {
    const lc_timeline_row *row = &timeline->rows.items[index];
    const lc_timeline_track *track = &timeline->tracks.items[row->track];
    lc_reply_open(reply, NULL, '{');
    lc_reply_number(reply, "index", (double)index);
    lc_reply_number(reply, "line", (double)row->line);
    lc_reply_number(reply, "lines", (double)lc_row_lines(row));
    lc_reply_text(reply, "shape", row->role == LC_TRACK_PLOT ? "plot" : row->role == LC_TRACK_MARKS ? "mark" : "box");
    lc_reply_text(reply, "title", row->line == track->line + 1 ? track->title : NULL);
    lc_reply_text(reply, "remark", track->remark);
    lc_reply_close(reply, '}');
}

bool lc_answer_timeline(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    const lc_timeline *timeline = lc_request_timeline(request);
    double from = lc_request_number(request, "from", (double)timeline->home.from);
    lc_window window =
        lc_timeline_window(timeline, from, lc_request_number(request, "to", (double)timeline->home.to) - from);
    size_t cells = whole_field(request, "cells", 1, MOST_CELLS), top = whole_field(request, "line", 0, INT32_MAX);
    size_t bottom = top + whole_field(request, "lines", 1, MOST_LINES);
    put_window(reply, "whole", timeline->whole);
    put_window(reply, "window", window);
    put_ticks(reply, window, cells);
    lc_reply_number(reply, "line_count", (double)timeline->line_count);
    lc_strings names = {0};
    lc_pieces pieces = {0};
    lc_reply_open(reply, "rows", '[');
    for (size_t i = lc_timeline_row_at(timeline, top);
         i < timeline->rows.count && timeline->rows.items[i].line <= bottom; i++) {
        put_row(reply, timeline, i);
        lc_row_cut(&timeline->rows.items[i], window, cells, &pieces);
        put_pieces(reply, timeline, i, &pieces, &names);
    }
    lc_reply_close(reply, ']');
    lc_reply_open(reply, "names", '[');
    for (lc_string id = 0; id < lc_strings_count(&names); id++)
        lc_reply_text(reply, NULL, lc_strings_get(&names, id).text);
    lc_reply_close(reply, ']');
    lc_strings_free(&names);
    LC_ARRAY_FREE(pieces);
    return true;
}

bool lc_answer_timeline_piece(const lc_request *request, lc_reply *reply, lc_error *error) {
    const lc_timeline *timeline = lc_request_timeline(request);
    const lc_profile *profile = timeline->profile;
    if (!timeline->rows.count) return lc_fail(error, "the timeline is empty");
    const lc_timeline_row *row = &timeline->rows.items[whole_field(request, "row", 0, timeline->rows.count - 1)];
    size_t first = whole_field(request, "first", 0, row->spans.count - 1);
    lc_piece piece = lc_row_piece(row, first, whole_field(request, "count", 1, row->spans.count - first));
    const lc_span *span = lc_piece_span(row, &piece);
    const lc_function *kind = lc_context_kind(profile, span->context);
    lc_frame place = profile->frames.items[lc_span_place(request->selection, span)];
    lc_buffer figures = {0};
    lc_describe_piece(row, &piece, &figures);
    lc_reply_text(reply, "name", lc_profile_text(profile, kind->name));
    lc_reply_text(reply, "noun", lc_span_noun(kind->flags));
    lc_reply_text(reply, "module", lc_profile_text(profile, kind->module));
    lc_reply_text(reply, "figures", lc_buffer_text(&figures));
    lc_reply_text(reply, "text", lc_profile_text(profile, span->text));
    lc_reply_text(reply, "file", lc_profile_text(profile, place.file));
    lc_reply_number(reply, "line", place.line);
    lc_reply_number(reply, "kind", lc_context_zone(profile, span->context));
    LC_ARRAY_FREE(figures);
    return true;
}
