/* The timeline's lines in a window, and all that is known of one piece. */
#include <math.h>
#include <string.h>

#include "request.h"
#include "view/calls.h"
#include "view/timeline/words.h"

enum { MOST_CELLS = 8192, MOST_LINES = 512, CELLS_FOR_A_TICK = 60 };

/* As web/src/timeline/scene.ts reads it. `low`, `high` and `last` are heights in a plot. */
typedef struct {
    double row, first, count, start, end, busy, color, name, low, high, last;
} record;

static size_t whole_field(const lc_page_request *request, const char *name, size_t least, size_t most) {
    return (size_t)fmin(fmax(lc_request_number(request, name, 0), (double)least), (double)most);
}

static void put_window(lc_json_writer *json, const char *name, lc_window window) {
    lc_json_open(json, name, '{');
    lc_json_number(json, "from", (double)window.from);
    lc_json_number(json, "to", (double)window.to);
    lc_json_close(json, '}');
}

static void put_ticks(lc_json_writer *json, lc_window window, size_t cells) {
    lc_ticks ticks = lc_ticks_for(window, (int)cells / CELLS_FOR_A_TICK);
    lc_json_open(json, "ticks", '[');
    for (int64_t time = ticks.first; time <= window.to; time += ticks.step) {
        lc_json_open(json, NULL, '{');
        lc_json_number(json, "time", (double)time);
        lc_json_text(json, "label", lc_moment_figure(time, ticks.step).text);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

static void put_pieces(lc_buffer *bytes, const lc_timeline *timeline, size_t index, const lc_pieces *pieces,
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
        lc_buffer_add(bytes, &each, sizeof each);
    }
}

static void put_row(lc_json_writer *json, const lc_timeline *timeline, size_t index) {
    const lc_timeline_row *row = &timeline->rows.items[index];
    const lc_timeline_track *track = &timeline->tracks.items[row->track];
    lc_json_open(json, NULL, '{');
    lc_json_number(json, "index", (double)index);
    lc_json_number(json, "line", (double)row->line);
    lc_json_number(json, "lines", (double)lc_row_lines(row));
    lc_json_text(json, "shape", row->role == LC_TRACK_PLOT ? "plot" : row->role == LC_TRACK_MARKS ? "mark" : "box");
    lc_json_text(json, "title", row->line == track->line + 1 ? track->title : NULL);
    lc_json_text(json, "remark", track->remark);
    lc_json_close(json, '}');
}

bool lc_answer_timeline(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_timeline *timeline = lc_request_timeline(request);
    double from = lc_request_number(request, "from", (double)timeline->home.from);
    lc_window window =
        lc_timeline_window(timeline, from, lc_request_number(request, "to", (double)timeline->home.to) - from);
    size_t cells = whole_field(request, "cells", 1, MOST_CELLS), top = whole_field(request, "line", 0, INT32_MAX);
    size_t bottom = top + whole_field(request, "lines", 1, MOST_LINES);
    put_window(json, "whole", timeline->whole);
    put_window(json, "window", window);
    put_ticks(json, window, cells);
    lc_json_number(json, "line_count", (double)timeline->line_count);
    lc_strings names = {0};
    lc_pieces pieces = {0};
    lc_json_open(json, "rows", '[');
    for (size_t i = lc_timeline_row_at(timeline, top);
         i < timeline->rows.count && timeline->rows.items[i].line <= bottom; i++) {
        put_row(json, timeline, i);
        lc_row_cut(&timeline->rows.items[i], window, cells, &pieces);
        put_pieces(request->bytes, timeline, i, &pieces, &names);
    }
    lc_json_close(json, ']');
    lc_json_open(json, "names", '[');
    for (lc_string id = 0; id < lc_strings_count(&names); id++)
        lc_json_text(json, NULL, lc_strings_get(&names, id).text);
    lc_json_close(json, ']');
    lc_strings_free(&names);
    LC_ARRAY_FREE(pieces);
    return true;
}

/* The span that the fields `track`, `start` and `duration` describe. Those stay the same as a recording grows, though
   a new track or an enclosing zone moves the span to another row. */
static bool find_span(const lc_page_request *request, const lc_timeline *timeline, lc_timeline_spot *spot) {
    const char *track = lc_request_text(request, "track");
    double start = lc_request_number(request, "start", 0), duration = lc_request_number(request, "duration", 0);
    for (size_t index = 0; index < timeline->rows.count && fabs(start) < (double)INT64_MAX; index++) {
        const lc_timeline_row *row = &timeline->rows.items[index];
        if (strcmp(timeline->tracks.items[row->track].title, track) != 0) continue;
        *spot = (lc_timeline_spot){index, lc_row_count_before(row, (int64_t)start)};
        const lc_span *span = spot->position < row->spans.count ? lc_row_span(row, spot->position) : NULL;
        if (span && (double)span->start == start && (double)span->duration == duration) return true;
    }
    return false;
}

/* The piece has `count` spans, from the one that `find_span` takes, or else from `first` in `row`. */
bool lc_answer_timeline_piece(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    const lc_timeline *timeline = lc_request_timeline(request);
    const lc_profile *profile = timeline->profile;
    if (!timeline->rows.count) return lc_fail(error, "the timeline is empty");
    lc_timeline_spot spot = {whole_field(request, "row", 0, timeline->rows.count - 1), 0};
    if (!lc_request_text(request, "track"))
        spot.position = whole_field(request, "first", 0, timeline->rows.items[spot.row].spans.count - 1);
    else if (!find_span(request, timeline, &spot))
        return lc_fail(error, "the timeline has no such zone");
    const lc_timeline_row *row = &timeline->rows.items[spot.row];
    size_t first = spot.position;
    lc_piece piece = lc_row_piece(row, first, whole_field(request, "count", 1, row->spans.count - first));
    const lc_span *span = lc_piece_span(row, &piece);
    const lc_function *kind = lc_context_kind(profile, span->context);
    lc_frame place = profile->frames.items[lc_span_place(request->selection, span)];
    lc_buffer figures = {0};
    lc_describe_piece(row, &piece, &figures);
    lc_json_text(json, "name", lc_profile_text(profile, kind->name));
    lc_json_text(json, "noun", lc_span_noun(kind->flags));
    lc_json_text(json, "module", lc_profile_text(profile, kind->module));
    lc_json_text(json, "figures", lc_buffer_text(&figures));
    lc_json_text(json, "text", lc_profile_text(profile, span->text));
    lc_json_text(json, "file", lc_profile_text(profile, place.file));
    lc_json_number(json, "line", place.line);
    lc_json_number(json, "kind", lc_context_zone(profile, span->context));
    lc_json_number(json, "row", (double)spot.row);
    lc_json_number(json, "first", (double)first);
    lc_json_open(json, "identity", '{');
    lc_json_text(json, "track", timeline->tracks.items[row->track].title);
    lc_json_number(json, "start", (double)lc_row_span(row, first)->start);
    lc_json_number(json, "duration", (double)lc_row_span(row, first)->duration);
    lc_json_close(json, '}');
    LC_ARRAY_FREE(figures);
    return true;
}
