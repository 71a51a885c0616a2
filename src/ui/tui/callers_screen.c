/* The callers of a row above it, and its callees below. Enter makes any of them the centre. */
#include "ui/tui/cost_row.h"
#include "view/callers.h"
#include "view/wording/query_flags.h"

typedef struct {
    const char *pattern; /* or NULL */
    lc_subject centre;   /* its texts are the model's */
    bool is_new, has_view;
    lc_callers_view view;
} callers;

static const char *lasting(lc_tui *tui, const char *text) {
    return text ? lc_arena_format(&tui->model.arena, "%s", text) : NULL;
}

static void aim(lc_tui *tui, void *state, const lc_subject *subject) {
    callers *self = state;
    const lc_label *from = &subject->label;
    const char *pattern = lc_pattern_for(&tui->model.arena, from, subject->by);
    if (!pattern) return;
    lc_label label = {.name = lasting(tui, from->name),
                      .function = lasting(tui, from->function),
                      .file = lasting(tui, from->file),
                      .module = lasting(tui, from->module),
                      .container = lasting(tui, from->container),
                      .source = lasting(tui, from->source),
                      .name_parts = from->name_parts,
                      .line = from->line,
                      .mine = from->mine,
                      .is_compiling = from->is_compiling,
                      .is_line = from->is_line};
    self->centre = (lc_subject){.label = label, .by = subject->by};
    self->pattern = pattern;
    self->is_new = true;
}

static void prepare(lc_tui *tui, void *state) {
    callers *self = state;
    lc_error error;
    self->has_view = self->pattern &&
                     lc_view_callers(&tui->model.selection, self->pattern, tui->model.query.order, &self->view, &error);
    if (self->has_view && !self->view.total.samples) {
        lc_callers_view_free(&self->view);
        self->has_view = false;
    }
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    cursor->count = self->has_view ? self->view.callers.count + 1 + self->view.callees.count : 0;
    if (self->is_new && self->has_view) {
        cursor->at = self->view.callers.count;
        cursor->first_shown = cursor->at - LC_MIN(cursor->at, (size_t)lc_tui_body_height(tui) / 2);
    }
    self->is_new = false;
}

static void release(void *state, bool for_good) {
    callers *self = state;
    if (!for_good && self->has_view) lc_callers_view_free(&self->view);
}

/* Both lists start beside the centre, so that the costliest of each are in view. NULL for the centre. */
static const lc_call_row *row_at(const callers *self, size_t index) {
    size_t centre = self->view.callers.count;
    if (index == centre) return NULL;
    return index < centre ? &self->view.callers.items[centre - 1 - index]
                          : &self->view.callees.items[index - centre - 1];
}

static void draw(lc_tui *tui, void *state) {
    const callers *self = state;
    if (!self->has_view) {
        lc_end_line(&tui->display.terminal);
        if (self->pattern)
            lc_put_line(&tui->display.terminal, LC_PLAIN, " %s has no cost here.", self->centre.label.name);
        lc_put_line(&tui->display.terminal, LC_PLAIN, " Select a line or a function in another view, and press c.");
        return;
    }
    lc_draw_cost_headings(tui, tui->model.summary.quantity, false, "callers above, callees below");
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    double total = self->view.total.value;
    for (size_t i = cursor->first_shown; i < lc_end_of_view(tui); i++) {
        const lc_call_row *row = row_at(self, i);
        const lc_label *label = row ? &row->label : &self->centre.label;
        const char *lead = !row ? "" : i < self->view.callers.count ? "  from " : row->frame ? "  to   " : "       ";
        lc_cost_row drawn = {label, lead,  label->name, row ? row->cost.value : total,
                             total, total, NULL,        row ? &row->causes : &(lc_causes){{0}}};
        lc_draw_cost_row(tui, &drawn, i == cursor->at);
    }
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    const callers *self = state;
    const lc_call_row *row = row_at(self, index);
    return row ? lc_subject_in_tree(row->label) : self->centre;
}

const lc_screen lc_callers_screen = {.name = "Callers",
                                     .hints = " Enter go to the row  s source  f focus  x hide  e edit",
                                     .state_size = sizeof(callers),
                                     .is_list = true,
                                     .prepare = prepare,
                                     .release = release,
                                     .draw = draw,
                                     .subject_at = subject_at,
                                     .aim = aim};
