/* Zones, marks, GPU work and plots over time. What is selected is the piece of one row that is nearest to a moment. */
#include <math.h>
#include <string.h>

#include "ui/text/draw_calls.h"
#include "ui/text/draw_timeline.h"
#include "ui/tui/screen.h"

enum { RULER_LINES = 1, LINES_BESIDE_TRACKS = 2, PAN_SHARE = 4 };

typedef struct {
    lc_timeline timeline;
    bool is_zoomed, is_pressed, shows_calls;
    lc_window window;
    size_t row, first_line;
    int64_t moment;
    lc_pieces pieces; /* of the row that was last cut */
    lc_invocations calls;
} chart;

static void move_window(chart *self, double from, double width) {
    lc_window window = self->window = lc_timeline_window(&self->timeline, from, width);
    self->moment = LC_MIN(LC_MAX(self->moment, window.from), window.to);
}

static double width_of(const chart *self) {
    return (double)(self->window.to - self->window.from);
}

static void prepare(lc_tui *tui, void *state) {
    chart *self = state;
    self->timeline = lc_timeline_for(&tui->model.selection.spans);
    if (!self->is_zoomed) self->window = self->timeline.home;
    move_window(self, (double)self->window.from, width_of(self));
    lc_tui_cursor(tui)->count = self->timeline.rows.count > 0;
    if (self->row >= self->timeline.rows.count) self->row = 0;
}

static void release(void *state, bool for_good __attribute__((unused))) {
    chart *self = state;
    lc_timeline_free(&self->timeline);
    lc_invocations_free(&self->calls);
    LC_ARRAY_FREE(self->pieces);
}

static const lc_timeline_row *selected_row(const chart *self) {
    return &self->timeline.rows.items[self->row];
}

/* Cuts the selected row. NULL if the window has nothing of it. */
static const lc_piece *selected_piece(lc_tui *tui, chart *self) {
    lc_row_cut(selected_row(self), self->window, (size_t)LC_MAX(tui->width, 1), &self->pieces);
    const lc_piece *nearest = NULL;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < self->pieces.count; i++) {
        const lc_piece *piece = &self->pieces.items[i];
        int64_t distance = LC_MAX(LC_MAX(piece->start - self->moment, self->moment - piece->end), 0);
        if (distance <= least) nearest = piece;
        least = LC_MIN(least, distance);
    }
    return nearest;
}

static const lc_span *selected_span(lc_tui *tui, chart *self) {
    const lc_piece *piece = selected_piece(tui, self);
    return piece ? lc_piece_span(selected_row(self), piece) : NULL;
}

static void draw_tracks(lc_tui *tui, chart *self, size_t height) {
    const lc_timeline *timeline = &self->timeline;
    lc_terminal *terminal = &tui->display.terminal;
    size_t top = selected_row(self)->line, bottom = top + lc_row_lines(selected_row(self));
    self->first_line = LC_MIN(self->first_line, timeline->line_count - LC_MIN(height, timeline->line_count));
    self->first_line = LC_MAX(LC_MIN(self->first_line, top - 1), bottom - LC_MIN(height, bottom));
    for (size_t line = self->first_line; line < LC_MIN(self->first_line + height, timeline->line_count); line++) {
        const lc_timeline_row *row = &timeline->rows.items[lc_timeline_row_at(timeline, line)];
        lc_row_picture picture = {timeline, row, self->window, &self->pieces, NULL};
        /* The top line always says whose rows follow. */
        if (line < row->line || (line == self->first_line && line < top)) {
            lc_draw_track_title(terminal, &timeline->tracks.items[row->track]);
            continue;
        }
        if (row == selected_row(self))
            picture.selected = selected_piece(tui, self);
        else
            lc_row_cut(row, self->window, (size_t)terminal->width, &self->pieces);
        lc_draw_timeline_row(terminal, &picture, line - row->line);
    }
}

static void draw_details(lc_tui *tui, chart *self) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_piece *piece = selected_piece(tui, self);
    if (!piece) {
        lc_put_line(terminal, LC_DIM, "Row %zu of %zu has nothing here. Left and Right go to its nearest.",
                    self->row + 1, self->timeline.rows.count);
        return;
    }
    lc_buffer text = {0};
    lc_describe_piece(selected_row(self), piece, &text);
    lc_string said = lc_piece_span(selected_row(self), piece)->text;
    if (said) lc_buffer_format(&text, ": %s", lc_profile_text(self->timeline.profile, said));
    for (char *at = lc_buffer_text(&text); (at = strchr(at, '\n'));) *at = ' ';
    lc_put_within(terminal, LC_PLAIN, lc_buffer_text(&text), terminal->width);
    LC_ARRAY_FREE(text);
}

static bool find_calls(lc_tui *tui, chart *self) {
    const lc_profile *profile = self->timeline.profile;
    const lc_span *span = self->calls.spans.count ? NULL : selected_span(tui, self);
    if (span) {
        bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
        matches[lc_context_zone(profile, span->context)] = true;
        self->calls = lc_find_invocations(&tui->model.selection.spans, matches);
        free(matches);
    }
    return self->calls.spans.count;
}

static void draw(lc_tui *tui, void *state) {
    chart *self = state;
    lc_terminal *terminal = &tui->display.terminal;
    if (!self->timeline.rows.count) {
        lc_put_line(terminal, LC_PLAIN, " The filters leave no zone. Press u to undo.");
        return;
    }
    if (self->shows_calls && find_calls(tui, self)) {
        lc_draw_calls(terminal, self->timeline.profile, &self->calls, "", 3, lc_tui_body_height(tui));
        return;
    }
    lc_draw_ruler(terminal, self->window);
    draw_tracks(tui, self, (size_t)LC_MAX(lc_tui_body_height(tui) - LINES_BESIDE_TRACKS, 1));
    lc_display_move(&tui->display, LC_BODY_ROW + lc_tui_body_height(tui) - 1);
    draw_details(tui, self);
}

/* Its place is where it was launched, or else where it is marked. */
static lc_subject subject_at(lc_tui *tui, void *state, size_t index __attribute__((unused))) {
    const lc_profile *profile = tui->model.profile;
    const lc_span *span = selected_span(tui, state);
    if (!span) return (lc_subject){0};
    lc_frame place = profile->frames.items[lc_span_place(&tui->model.selection, span)];
    const char *name = lc_profile_text(profile, lc_context_kind(profile, span->context)->name);
    return (lc_subject){.label = {.name = name,
                                  .function = name,
                                  .file = place.file ? lc_profile_text(profile, place.file) : NULL,
                                  .line = place.line},
                        .by = LC_BY_FUNCTION};
}

static void go_to(chart *self, size_t row, size_t position) {
    self->row = row;
    const lc_span *span = lc_row_span(selected_row(self), position);
    self->moment = span->start;
    if (span->start <= self->window.to && (span->start >= self->window.from || lc_span_end(span) > self->window.from))
        move_window(self, (double)self->window.from, width_of(self));
    else
        move_window(self, (double)span->start - width_of(self) / 2, width_of(self));
}

static void step(lc_tui *tui, chart *self, bool forwards) {
    const lc_piece *piece = selected_piece(tui, self);
    size_t before = piece ? piece->first : lc_row_count_before(selected_row(self), self->moment);
    size_t after = before + (piece ? piece->count : 0);
    if (forwards ? after < selected_row(self)->spans.count : before > 0)
        go_to(self, self->row, forwards ? after : before - 1);
}

static void magnify(chart *self, double times) {
    double share = (double)(self->moment - self->window.from) / width_of(self), width = width_of(self) / times;
    move_window(self, (double)self->moment - width * LC_MIN(LC_MAX(share, 0.1), 0.9), width);
    self->is_zoomed = true;
}

static void zoom_to_selected(lc_tui *tui, chart *self) {
    const lc_piece *piece = selected_piece(tui, self);
    if (!piece) return;
    double width = piece->end > piece->start ? (double)(piece->end - piece->start) : width_of(self) / 10;
    self->moment = piece->start;
    move_window(self, (double)piece->start - width / 20, width * 1.1);
    self->is_zoomed = true;
}

static void pan(chart *self, double windows) {
    self->moment += (int64_t)(width_of(self) * windows);
    move_window(self, (double)self->window.from + width_of(self) * windows, width_of(self));
    self->is_zoomed = true;
}

static void keep_window(lc_tui *tui, chart *self) {
    lc_query *query = lc_tui_model_edit(&tui->model);
    query->by_time = true;
    query->from = LC_MAX(self->window.from, 0);
    query->to = LC_MAX(self->window.to, query->from + 1);
    self->is_zoomed = tui->model.recent_only = false;
    lc_tui_apply(tui);
}

static bool search(lc_tui *tui, chart *self, bool forwards) {
    const lc_piece *piece = self->timeline.rows.count ? selected_piece(tui, self) : NULL;
    lc_timeline_spot spot = {self->row, !piece ? 0 : forwards ? piece->first + piece->count - 1 : piece->first};
    const lc_profile *profile = self->timeline.profile;
    bool *wanted = lc_alloc(lc_strings_count(&profile->strings), sizeof *wanted);
    for (lc_string id = 1; id < lc_strings_count(&profile->strings); id++)
        wanted[id] = lc_tui_matches_search(tui, &(lc_label){.name = lc_profile_text(profile, id)});
    bool found = lc_timeline_search(&self->timeline, wanted, forwards, &spot);
    if (found) go_to(self, spot.row, spot.position);
    free(wanted);
    return found;
}

static bool reveal(lc_tui *tui, void *state) {
    return search(tui, state, true);
}

static bool move(lc_tui *tui, chart *self, lc_action action) {
    size_t last = self->timeline.rows.count - 1, page = (size_t)lc_tui_body_height(tui) / 2;
    switch (action) {
    case LC_DO_UP: self->row -= self->row > 0; return true;
    case LC_DO_DOWN: self->row += self->row < last; return true;
    case LC_DO_PAGE_UP: self->row -= LC_MIN(self->row, page); return true;
    case LC_DO_PAGE_DOWN: self->row = LC_MIN(self->row + page, last); return true;
    case LC_DO_LEFT:
    case LC_DO_RIGHT: step(tui, self, action == LC_DO_RIGHT); return true;
    case LC_DO_FIRST: go_to(self, self->row, 0); return true;
    case LC_DO_LAST: go_to(self, self->row, selected_row(self)->spans.count - 1); return true;
    case LC_DO_ZOOM_IN: magnify(self, 2); return true;
    case LC_DO_ZOOM_OUT: magnify(self, 0.5); return true;
    case LC_DO_EARLIER: pan(self, -1.0 / PAN_SHARE); return true;
    case LC_DO_LATER: pan(self, 1.0 / PAN_SHARE); return true;
    case LC_DO_ENTER: zoom_to_selected(tui, self); return true;
    case LC_DO_MARK: keep_window(tui, self); return true;
    case LC_DO_NEXT_MATCH:
    case LC_DO_LAST_MATCH: return tui->search.count && search(tui, self, action == LC_DO_NEXT_MATCH);
    default: return false;
    }
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    chart *self = state;
    if (!self->timeline.rows.count) return false;
    bool showed_calls = self->shows_calls;
    lc_invocations_free(&self->calls);
    self->shows_calls = action == LC_DO_CALLERS && !showed_calls && find_calls(tui, self);
    if (action == LC_DO_CALLERS && !showed_calls && !self->shows_calls)
        lc_tui_say(tui, "This has no invocations to list.");
    if (action == LC_DO_RESET && !showed_calls) {
        self->window = self->timeline.home;
        self->is_zoomed = false;
    }
    return action == LC_DO_CALLERS || action == LC_DO_RESET || move(tui, self, action);
}

/* A click selects, and a drag zooms to its range. */
static void point(lc_tui *tui, void *state, lc_input mouse) {
    chart *self = state;
    double cell = width_of(self) / LC_MAX(tui->width, 1),
           time = (double)self->window.from + (mouse.column + 0.5) * cell;
    if (!self->timeline.rows.count || self->shows_calls) return;
    if (mouse.kind == LC_INPUT_RELEASE) {
        double width = fabs(time - (double)self->moment);
        if (self->is_pressed && width > 1.5 * cell) {
            move_window(self, fmin(time, (double)self->moment) - cell / 2, width + cell);
            self->is_zoomed = true;
        }
        self->is_pressed = false;
        return;
    }
    size_t row = lc_timeline_row_at(&self->timeline, self->first_line + (size_t)LC_MAX(mouse.row - RULER_LINES, 0));
    self->row = LC_MIN(row, self->timeline.rows.count - 1);
    self->moment = llround(time);
    self->is_pressed = true;
}

const lc_screen lc_timeline_screen = {
    .name = "Timeline",
    .hints = " + - zoom  < > pan  Enter zoom to it  Esc reset  c its calls  Space keep this time",
    .state_size = sizeof(chart),
    .prepare = prepare,
    .release = release,
    .draw = draw,
    .subject_at = subject_at,
    .act = act,
    .point = point,
    .reveal = reveal};
