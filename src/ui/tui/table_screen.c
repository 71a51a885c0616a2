/* Costs by function, file, module, thread and so on. */
#include "ui/tui/cost_row.h"
#include "view/top.h"

static const lc_grouping groupings[] = {LC_BY_FUNCTION, LC_BY_FILE, LC_BY_MODULE, LC_BY_THREAD, LC_BY_PROCESS,
                                        LC_BY_TYPE,     LC_BY_LINE, LC_BY_LOOP,   LC_BY_KERNEL};
enum { LANES_WIDTH = 8 };

typedef struct {
    size_t turns;
    lc_top_view view;
    double costliest;
} table;

static bool has_rows(const lc_selection *selection, lc_grouping by) {
    if (by == LC_BY_LOOP) return selection->profile->loops.count;
    return by != LC_BY_KERNEL || selection->measure == LC_MEASURE_GPU;
}

static void prepare(lc_tui *tui, void *state) {
    table *self = state;
    const lc_selection *selection = &tui->model.selection;
    if (!has_rows(selection, groupings[self->turns])) self->turns = 0;
    self->view = lc_view_top(selection, groupings[self->turns], tui->model.query.order, 0);
    lc_top_add_side_metrics(&self->view, lc_query_for_beside(tui));
    lc_tui_cursor(tui)->count = self->view.rows.count;
    self->costliest = 0;
    for (size_t i = 0; i < self->view.rows.count; i++)
        self->costliest = LC_MAX(self->costliest, self->view.rows.items[i].self.value);
}

static void release(void *state, bool for_good) {
    if (!for_good) lc_top_view_free(&((table *)state)->view);
}

/* A table of loops has a column for their widths, before `text`. The caller frees the result. */
static char *after_width(const table *self, const char *width, const char *text) {
    return self->view.by == LC_BY_LOOP ? lc_format("%-*s %s", LANES_WIDTH, width, text) : lc_format("%s", text);
}

static void draw(lc_tui *tui, void *state) {
    const table *self = state;
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    bool has_rank_stats = lc_has_rank_stats(self->view.selection, self->view.by);
    char *grouping = lc_heading_with_tie(lc_grouping_name(self->view.by), self->view.tied);
    char *name = after_width(self, "width", grouping);
    free(grouping);
    char *headings = lc_after_beside(&self->view.side_metrics, NULL,
                                     has_rank_stats ? lc_after_spread_headings(tui, name) : lc_format("%s", name));
    lc_draw_cost_headings(tui, "self", true, headings);
    free(headings);
    free(name);
    for (size_t i = cursor->first_shown; i < lc_end_of_view(tui); i++) {
        const lc_top_row *row = &self->view.rows.items[i];
        char *width = after_width(self, lc_lanes_figure(row->label.lanes).text, "");
        char *lead =
            lc_after_beside(&self->view.side_metrics, row->side_metrics,
                            has_rank_stats ? lc_after_spread(tui, &row->rank_stats, width) : lc_format("%s", width));
        free(width);
        lc_cost_row drawn = {
            &row->label,     lead,        row->label.name, row->self.value, tui->model.selection.cost.value,
            self->costliest, &row->total, &row->causes};
        lc_draw_cost_row(tui, &drawn, i == cursor->at);
        free(lead);
    }
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    const table *self = state;
    const lc_top_row *row = &self->view.rows.items[index];
    bool has_rank_stats = lc_has_rank_stats(self->view.selection, self->view.by);
    return (lc_subject){
        .label = row->label, .by = self->view.by, .rank_stats = has_rank_stats ? &row->rank_stats : NULL};
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    table *self = state;
    do {
        if (!lc_turn_list(tui, action, &self->turns, LC_COUNT_OF(groupings))) return false;
    } while (!has_rows(&tui->model.selection, groupings[self->turns]));
    return true;
}

const lc_screen lc_table_screen = {.name = "Table",
                                   .hints = " Right by file, module, thread  o sort  Enter calls  f focus",
                                   .state_size = sizeof(table),
                                   .is_list = true,
                                   .prepare = prepare,
                                   .release = release,
                                   .draw = draw,
                                   .subject_at = subject_at,
                                   .act = act};
