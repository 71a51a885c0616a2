/* A chart of the metric over time, above a row for each thread. A range that is chosen here filters every screen. The
   cursor's position is a column of the chart. */
#include <math.h>

#include "query/activity.h"
#include "ui/tui/thread_rows.h"
#include "view/wording/units.h"

enum { LINES_ABOUT_ROWS = 2, LEAST_BAR_LINES = 2 };
enum { LINES_BELOW_CHART = 3, LEVELS = 8, COLUMNS_BETWEEN_TIMES = 16, STRIDE = 10, TIME_STEP = 100000 };

typedef struct {
    lc_activity activity;
    lc_thread_rows threads;
    int height;  /* that the rows were made for */
    size_t mark; /* the column where a range starts, plus one; or 0 */
} timeline;

static void prepare(lc_tui *tui, void *state) {
    /* The chart needs a second selection for a moment, and the flame graph is the largest thing to do without. */
    lc_tui_release(tui, LC_FLAME);
    timeline *self = state;
    lc_query whole = tui->model.query;
    whole.by_time = false;
    self->height = lc_tui_body_height(tui);
    lc_thread_rows_prepare(tui, &self->threads, self->height - LINES_BELOW_CHART - LINES_ABOUT_ROWS - LEAST_BAR_LINES);
    const lc_thread_chart *chart = &self->threads.chart;
    size_t columns = chart->rows.count ? chart->column_count : (size_t)LC_MAX(tui->width, 1);
    self->activity = lc_measure_activity(tui->model.profile, whole, columns);
    lc_tui_cursor(tui)->count = self->activity.slices.count;
    self->mark = LC_MIN(self->mark, self->activity.slices.count);
}

static void release(void *state, bool for_good) {
    timeline *self = state;
    LC_ARRAY_FREE(self->activity.slices);
    lc_thread_chart_free(&self->threads.chart);
    if (for_good) LC_ARRAY_FREE(self->threads.opened);
}

/* Of a column's left edge. Rounding keeps the flag short. */
static int64_t time_at(const timeline *self, size_t column) {
    double time = (double)self->activity.to * (double)column / (double)self->activity.slices.count;
    int64_t step = self->activity.to > 1000 * TIME_STEP ? TIME_STEP : 1;
    return (int64_t)ceil(time / (double)step) * step;
}

static bool is_chosen(lc_tui *tui, const timeline *self, size_t column) {
    const lc_query *query = &tui->model.query;
    size_t at = lc_tui_cursor(tui)->at;
    if (self->mark) return column >= LC_MIN(at, self->mark - 1) && column <= LC_MAX(at, self->mark - 1);
    return !query->by_time || (time_at(self, column + 1) > query->from && time_at(self, column) < query->to);
}

static void draw_bars(lc_tui *tui, const timeline *self, int height) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    lc_terminal *terminal = &tui->display.terminal;
    for (int row = height - 1; row >= 0; row--) {
        for (size_t column = 0; column < self->activity.slices.count; column++) {
            double value = self->activity.slices.items[column];
            int eighths = value > 0 ? LC_MAX((int)lround(value / self->activity.highest * height * LEVELS), 1) : 0;
            eighths = LC_MIN(LC_MAX(eighths - row * LEVELS, 0), LEVELS);
            const char *glyph = terminal->unicode ? blocks[eighths] : !eighths ? " " : eighths > LEVELS / 2 ? "#" : ".";
            lc_put(terminal, is_chosen(tui, self, column) ? LC_COOL : LC_DIM, glyph);
        }
        lc_end_line(terminal);
    }
}

static void draw_axis(lc_tui *tui, const timeline *self) {
    static const char *const marks[2][3] = {{"-", "=", "^"}, {"─", "━", "▲"}};
    lc_terminal *terminal = &tui->display.terminal;
    bool has_range = self->mark || tui->model.query.by_time;
    for (size_t column = 0; column < self->activity.slices.count; column++) {
        int kind = column == lc_tui_cursor(tui)->at ? 2 : has_range && is_chosen(tui, self, column);
        lc_put(terminal, kind ? LC_BOLD : LC_DIM, marks[terminal->unicode][kind]);
    }
    lc_end_line(terminal);
    for (size_t column = 0; column + COLUMNS_BETWEEN_TIMES / 2 < self->activity.slices.count;
         column += COLUMNS_BETWEEN_TIMES)
        lc_put_fitted(terminal, LC_DIM, lc_value_figure((double)time_at(self, column), "ns").text,
                      COLUMNS_BETWEEN_TIMES, LC_KEEP_START);
    lc_end_line(terminal);
}

static void draw(lc_tui *tui, void *state) {
    timeline *self = state;
    lc_terminal *terminal = &tui->display.terminal;
    if (self->height != lc_tui_body_height(tui)) {
        lc_tui_release(tui, LC_TIME);
        lc_tui_state(tui);
    }
    if (!self->activity.slices.count || self->activity.to <= 1) {
        lc_put_line(terminal, LC_PLAIN, " No sample of %s has a time to draw.", tui->model.selection.metric);
        return;
    }
    int rows = (int)self->threads.chart.rows.count;
    draw_bars(tui, self, LC_MAX(self->height - LINES_BELOW_CHART - (rows ? rows + LINES_ABOUT_ROWS : 0), 1));
    lc_thread_rows_draw(tui, &self->threads);
    draw_axis(tui, self);
    size_t at = lc_tui_cursor(tui)->at;
    const char *unit = tui->model.selection.unit;
    lc_put_line(terminal, LC_PLAIN, "%s from %s to %s; the tallest column is %s",
                lc_value_figure(self->activity.slices.items[at], unit).text,
                lc_value_figure((double)time_at(self, at), "ns").text,
                lc_value_figure((double)time_at(self, at + 1), "ns").text,
                lc_value_figure(self->activity.highest, unit).text);
    if (rows) lc_thread_rows_explain(tui, &self->threads, at);
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state __attribute__((unused)),
                             size_t index __attribute__((unused))) {
    return (lc_subject){0};
}

static void choose(lc_tui *tui, timeline *self, bool by_time) {
    size_t at = lc_tui_cursor(tui)->at, other = self->mark ? self->mark - 1 : at;
    lc_query *query = lc_tui_model_edit(&tui->model);
    query->by_time = by_time;
    query->from = time_at(self, LC_MIN(at, other));
    query->to = time_at(self, LC_MAX(at, other) + 1);
    self->mark = tui->model.recent_only = false;
    lc_tui_apply(tui);
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    timeline *self = state;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    if (!cursor->count) return false;
    size_t step = action == LC_DO_LEFT || action == LC_DO_RIGHT ? 1 : STRIDE;
    switch (action) {
    case LC_DO_LEFT:
    case LC_DO_UP: cursor->at -= LC_MIN(cursor->at, step); return true;
    case LC_DO_RIGHT:
    case LC_DO_DOWN: cursor->at = LC_MIN(cursor->at + step, cursor->count - 1); return true;
    case LC_DO_FIRST: cursor->at = 0; return true;
    case LC_DO_LAST: cursor->at = cursor->count - 1; return true;
    case LC_DO_MARK:
    case LC_DO_ENTER:
        if (self->mark)
            choose(tui, self, true);
        else
            self->mark = cursor->at + 1;
        return true;
    case LC_DO_RESET:
        if (!self->mark && tui->model.query.by_time) choose(tui, self, false);
        self->mark = 0;
        return true;
    default: return lc_thread_rows_act(tui, &self->threads, action);
    }
}

/* A drag chooses a range, and a click moves the cursor and selects a row. */
static void point(lc_tui *tui, void *state, lc_input mouse) {
    timeline *self = state;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    if (!cursor->count || (mouse.kind == LC_INPUT_RELEASE && !self->mark)) return;
    size_t rows = self->threads.chart.rows.count;
    size_t row = (size_t)(mouse.row - (self->height - LINES_BELOW_CHART - LINES_ABOUT_ROWS)) + rows;
    if (mouse.kind == LC_INPUT_PRESS && row < rows) self->threads.selected = row;
    if (mouse.kind == LC_INPUT_PRESS && (size_t)mouse.column >= cursor->count) return;
    cursor->at = LC_MIN((size_t)mouse.column, cursor->count - 1);
    if (mouse.kind == LC_INPUT_RELEASE && self->mark && self->mark - 1 != cursor->at) choose(tui, self, true);
    self->mark = mouse.kind == LC_INPUT_PRESS ? cursor->at + 1 : 0;
}

const lc_screen lc_time_screen = {.name = "Time",
                                  .hints = " Arrows move  Space start a range  Enter apply it  Esc clear",
                                  .state_size = sizeof(timeline),
                                  .fits_width = true,
                                  .prepare = prepare,
                                  .release = release,
                                  .draw = draw,
                                  .subject_at = subject_at,
                                  .act = act,
                                  .point = point};
