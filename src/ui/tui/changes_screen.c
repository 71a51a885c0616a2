/* What grew and what shrank between two runs, by line, function and so on. */
#include "ui/text/draw.h"
#include "ui/text/draw_diff.h"
#include "ui/tui/cost_row.h"

enum { GROWTH_WIDTH = 10, RATIO_WIDTH = 7, MARK_WIDTH = 6, VALUE_WIDTH = 9 };

typedef struct {
    size_t turns;
    lc_diff_view view;
} changes;

static void prepare(lc_tui *tui, void *state) {
    changes *self = state;
    self->view = lc_view_diff(&tui->model.diff, (lc_grouping)self->turns, tui->model.query.order, SIZE_MAX);
    lc_tui_cursor(tui)->count = self->view.rows.count;
}

static void release(void *state, bool for_good) {
    if (!for_good) lc_diff_view_free(&((changes *)state)->view);
}

static void draw_row(lc_tui *tui, const lc_diff_view *view, const lc_diff_row *row) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_change *change = lc_shown_change(view, row);
    lc_style style = lc_style_for_change(change), plain = change->significant ? LC_PLAIN : LC_DIM;
    lc_put_fitted(terminal, style, lc_growth_figure(view->diff, change).text, GROWTH_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, style, lc_ratio_figure(change).text, RATIO_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_DIM, lc_noise_mark(change), MARK_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, plain, lc_run_figure(view->diff, change, LC_OLD).text, VALUE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, plain, lc_run_figure(view->diff, change, LC_NEW).text, VALUE_WIDTH, LC_ALIGN_RIGHT);
    lc_put(terminal, LC_PLAIN, "  ");
    int room = terminal->width - tui->display.column;
    room = lc_put_name(terminal, lc_style_for_label(&row->label), row->label.name, row->label.name_parts, room);
    const char *detail = lc_label_detail(&row->label);
    lc_put_spaces(terminal, 2);
    room = lc_put_within(terminal, row->label.source ? plain : LC_DIM, detail ? detail : "", room - 2);
    lc_put_spaces(terminal, room);
    lc_end_line(terminal);
}

static void draw(lc_tui *tui, void *state) {
    const lc_diff_view *view = &((changes *)state)->view;
    lc_terminal *terminal = &tui->display.terminal;
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    lc_put_line(terminal, LC_DIM, "%*s%-*s%*s%*s  %s", GROWTH_WIDTH, "change", RATIO_WIDTH + MARK_WIDTH,
                view->of_totals ? " of total" : "", VALUE_WIDTH, "old", VALUE_WIDTH, "new", lc_grouping_name(view->by));
    for (size_t i = cursor->first_shown; i < lc_end_of_view(tui); i++) {
        terminal->highlighted = i == cursor->at;
        draw_row(tui, view, &view->rows.items[i]);
    }
    terminal->highlighted = false;
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    const changes *self = state;
    const lc_diff_row *row = &self->view.rows.items[index];
    return (lc_subject){.label = row->label, .by = self->view.by, .old_source = row->old_source};
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    return lc_turn_list(tui, action, &((changes *)state)->turns, LC_GROUPING_COUNT);
}

const lc_screen lc_changes_screen = {.name = "Changes",
                                     .hints = " Right by function, file, module  o sort  f focus  a all",
                                     .state_size = sizeof(changes),
                                     .is_list = true,
                                     .prepare = prepare,
                                     .release = release,
                                     .draw = draw,
                                     .subject_at = subject_at,
                                     .act = act};
