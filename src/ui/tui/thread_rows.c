#include "ui/tui/thread_rows.h"

#include <math.h>

enum { LEAST_LABEL_WIDTH = 16, LEVELS = 7 };

/* A smaller share of a cell is noise, such as the end of a sample that belongs to the next one. */
#define LEAST_SHARE 0.02

void lc_thread_rows_prepare(lc_tui *tui, lc_thread_rows *self, int most_rows) {
    lc_member_range shown = self->opened.count ? LC_LAST(self->opened) : (lc_member_range){0};
    int columns = tui->width - LC_MAX(LEAST_LABEL_WIDTH, tui->width / 7);
    self->chart = lc_chart_threads(tui->model.profile, tui->model.query, shown, most_rows > 1 ? (size_t)most_rows : 0,
                                   (size_t)LC_MAX(columns, 0));
    if (self->selected >= self->chart.rows.count) self->selected = 0;
}

/* The colour that the cause's boxes have in the flame graph. */
static lc_style ink_of(lc_cause cause) {
    for (lc_style style = LC_HOT; style <= LC_CAUSE; style++)
        if (lc_look_of(style).foreground == lc_look_of((lc_style)(LC_BLOCK + cause)).background) return style;
    return LC_PLAIN;
}

static bool shows_waiting(lc_chart_cell cell) {
    return cell.wait > LEAST_SHARE && !lc_cell_shows_work(cell);
}

/* Work and waiting differ in shape too, for a terminal that has no colours. No bar is full, so that rows stay apart. */
static void draw_cell(lc_terminal *terminal, lc_chart_cell cell) {
    static const char *const bars[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    int level = LC_MIN(LC_MAX((int)lroundf(cell.work * LEVELS), 1), LEVELS);
    if (shows_waiting(cell))
        lc_put(terminal, ink_of(cell.wait_cause), terminal->unicode ? "░" : "~");
    else if (lc_cell_shows_work(cell))
        lc_put(terminal, ink_of(cell.work_cause), terminal->unicode ? bars[level - 1] : level > LEVELS / 2 ? "#" : ".");
    else
        lc_put_spaces(terminal, 1);
}

void lc_thread_rows_draw(lc_tui *tui, const lc_thread_rows *self) {
    lc_terminal *terminal = &tui->display.terminal;
    for (size_t i = 0; i < self->chart.rows.count; i++) {
        const lc_chart_row *row = &self->chart.rows.items[i];
        for (size_t column = 0; column < self->chart.column_count; column++) draw_cell(terminal, row->cells[column]);
        lc_put(terminal, LC_BOLD, i == self->selected ? "<" : " ");
        lc_put_fitted(terminal, i == self->selected ? LC_BOLD : LC_PLAIN, row->label,
                      tui->width - (int)self->chart.column_count - 1, LC_KEEP_START);
        lc_end_line(terminal);
    }
}

static void draw_legend(lc_tui *tui, const lc_thread_chart *chart) {
    lc_terminal *terminal = &tui->display.terminal;
    lc_chart_cell examples[LC_CAUSE_COUNT] = {0};
    for (const lc_chart_row *row = chart->rows.items; row < chart->rows.items + chart->rows.count; row++) {
        for (const lc_chart_cell *cell = row->cells; cell < row->cells + chart->column_count; cell++) {
            if (shows_waiting(*cell)) examples[cell->wait_cause] = *cell;
            if (!lc_cell_shows_work(*cell)) continue;
            examples[cell->work_cause] = (lc_chart_cell){.work = 1, .work_cause = cell->work_cause, .workers = 1};
        }
    }
    int room = lc_put_within(terminal, LC_DIM,
                             chart->rows.items->members.count > 1 ? "< > row  + open it  " : "< > row  ", tui->width);
    if (chart->rows.items->members.first ||
        LC_LAST(chart->rows).members.first + LC_LAST(chart->rows).members.count < chart->member_count)
        room = lc_put_within(terminal, LC_DIM, "- back  ", room);
    for (lc_cause cause = 0; cause < LC_CAUSE_COUNT; cause++) {
        const char *name = lc_cause_name_in_chart(chart, cause);
        int width = lc_text_width(terminal, name) + 4;
        if ((!examples[cause].workers && !shows_waiting(examples[cause])) || width > room) continue;
        lc_put_spaces(terminal, 2);
        draw_cell(terminal, examples[cause]);
        lc_put_spaces(terminal, 1);
        lc_put(terminal, LC_PLAIN, name);
        room -= width;
    }
    lc_end_line(terminal);
}

void lc_thread_rows_explain(lc_tui *tui, const lc_thread_rows *self, size_t column) {
    const lc_thread_chart *chart = &self->chart;
    lc_buffer text = {0};
    lc_describe_cell(&text, chart, self->selected, column);
    lc_put_within(&tui->display.terminal, LC_PLAIN, lc_buffer_text(&text), tui->width);
    lc_end_line(&tui->display.terminal);
    LC_ARRAY_FREE(text);
    draw_legend(tui, chart);
}

bool lc_thread_rows_act(lc_tui *tui, lc_thread_rows *self, lc_action action) {
    if (!self->chart.rows.count) return false;
    lc_member_range band = self->chart.rows.items[self->selected].members;
    switch (action) {
    case LC_DO_EARLIER: self->selected -= self->selected > 0; return true;
    case LC_DO_LATER: self->selected += self->selected + 1 < self->chart.rows.count; return true;
    case LC_DO_ZOOM_IN:
        if (band.count == 1) return true;
        LC_PUSH(self->opened, band);
        break;
    case LC_DO_ZOOM_OUT:
        if (!self->opened.count) return true;
        self->opened.count--;
        break;
    default: return false;
    }
    self->selected = 0;
    lc_tui_release(tui, LC_TIME);
    return true;
}
