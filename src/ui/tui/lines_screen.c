/* My lines, costliest first, each of which unfolds into what it calls. Other shapes of the tree are a key away. */
#include <string.h>

#include "ui/tui/cost_row.h"
#include "view/outline.h"
#include "view/wording/rank_stats.h"

enum { SHAPES = LC_TREE_INVERTED + 1 };

typedef struct {
    lc_outline_view view;
    lc_side_metrics side_metrics;
    size_t tied;         /* how many of the first roots differ by less than chance */
    int turns;           /* how often the shape has been changed */
    lc_map open[SHAPES]; /* by path */
    uint64_t followed;   /* the path of the selected row, which the cursor stays on when the rows change; or 0 */
} lines;

static void unfold(lc_tui *tui, lines *self) {
    lc_outline_unfold(&self->view, &self->open[self->view.shape]);
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    bool was_reset = !cursor->count;
    cursor->count = self->view.places.count;
    for (size_t i = 0; i < cursor->count && self->followed && !was_reset; i++)
        if (self->view.places.items[i].path == self->followed) cursor->at = i;
}

/* Only roots that show their own cost, costliest first, are a ranking. The row for code that is not mine takes no part.
 */
static size_t count_tied(lc_tui *tui, lines *self) {
    lc_order order = tui->model.query.order;
    if (self->view.shape == LC_TREE_TOP_DOWN || order.column > LC_SORT_SELF || order.reversed) return 0;
    size_t count = 0;
    lc_cost first = {0};
    for (size_t i = 0; i < self->view.places.count; i++) {
        lc_outline_place place = self->view.places.items[i];
        if (place.depth || lc_outline_row_at(&self->view, i).label.is_rest) continue;
        lc_cost cost = self->view.tree.items[place.first].total;
        if (!count) first = cost;
        if (count && lc_can_tell_apart(&tui->model.selection.sampling, first, cost)) break;
        count++;
    }
    return count;
}

static void prepare(lc_tui *tui, void *state) {
    lines *self = state;
    const lc_selection *selection = &tui->model.selection;
    /* With library frames among the roots a tree by line is a flat list, and the inverted one has the same roots. */
    static const lc_tree_shape with_libraries[] = {LC_TREE_INVERTED, LC_TREE_TOP_DOWN};
    lc_tree_shape shape =
        selection->shows_libraries ? with_libraries[self->turns % 2] : (lc_tree_shape)(self->turns % SHAPES);
    self->view = lc_view_foldable_outline(selection, shape, tui->model.query.order);
    bool has_own_lines = shape != LC_TREE_TOP_DOWN && !selection->shows_libraries;
    self->side_metrics = lc_find_side_metrics(selection, has_own_lines ? lc_query_for_beside(tui) : NULL, LC_BY_LINE);
    unfold(tui, self);
    self->tied = count_tied(tui, self);
}

static void release(void *state, bool for_good) {
    lines *self = state;
    if (!for_good) lc_outline_view_free(&self->view);
    if (!for_good) lc_side_metrics_free(&self->side_metrics);
    for (int shape = 0; for_good && shape < SHAPES; shape++) lc_map_free(&self->open[shape]);
}

static bool is_open(const lines *self, size_t index) {
    return lc_outline_has_children(&self->view, index) &&
           lc_map_get(&self->open[self->view.shape], self->view.places.items[index].path);
}

/* A spread is of a line's own cost, and only the roots of two of the shapes show that. */
static char *lead_of(const lc_tui *tui, const lines *self, const lc_outline_row *row, const char *indented) {
    if (self->view.shape == LC_TREE_TOP_DOWN) return lc_format("%s", indented);
    const lc_tui_model *model = &tui->model;
    double values[LC_MOST_SIDE_METRICS] = {0};
    if (!row->depth && row->label.is_line) {
        lc_string file = lc_strings_find(&model->selection.profile->strings, row->label.file, strlen(row->label.file));
        lc_side_metric_values(&self->side_metrics, lc_pair(file, row->label.line), values);
    }
    const lc_rank_stats *rank_stats =
        row->depth ? NULL : lc_rank_stats_of_line(&model->selection, &model->lines, &row->label);
    return lc_after_beside(&self->side_metrics, values, lc_after_spread(tui, rank_stats, indented));
}

static void draw(lc_tui *tui, void *state) {
    static const char *const headings[SHAPES] = {"  your lines, and what each calls", "  calls, from the top down",
                                                 "  where the cost is, and who called it"};
    static const char *const markers[2][3] = {{"  ", "+ ", "- "}, {"  ", "▸ ", "▾ "}};
    lines *self = state;
    const lc_terminal *terminal = &tui->display.terminal;
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    const char *brief = self->view.shape == LC_TREE_INVERTED ? "  where the cost is" : "  your lines";
    char *heading = lc_heading_with_tie(self->tied > 1 ? brief : headings[self->view.shape], self->tied);
    char *with_spread = self->view.shape == LC_TREE_TOP_DOWN
                            ? NULL
                            : lc_after_beside(&self->side_metrics, NULL, lc_after_spread_headings(tui, heading));
    lc_draw_cost_headings(tui, tui->model.summary.quantity, false, with_spread ? with_spread : heading);
    free(with_spread);
    free(heading);
    if (!cursor->count) return;
    /* The top row stays on top, so that a live view keeps showing the costliest. */
    self->followed = cursor->at ? self->view.places.items[cursor->at].path : 0;
    /* Deep rows shift left together, so that the selected one keeps its room. */
    uint32_t depth = self->view.places.items[cursor->at].depth,
             shift = depth - LC_MIN(depth, (uint32_t)terminal->width / 5);
    const lc_branch *branches = self->view.tree.items;
    for (size_t i = cursor->first_shown; i < lc_end_of_view(tui); i++) {
        lc_outline_row row = lc_outline_row_at(&self->view, i);
        lc_buffer name = {0};
        lc_outline_write_name(&self->view, &row, terminal->unicode, &name);
        int indent = (int)LC_MIN(row.depth - LC_MIN(row.depth, shift), (uint32_t)terminal->width / 4);
        char *indented =
            lc_format("%*s%s", indent, "",
                      markers[terminal->unicode][lc_outline_has_children(&self->view, i) + is_open(self, i)]);
        char *lead = lead_of(tui, self, &row, indented);
        lc_cost_row drawn = {&row.label,
                             lead,
                             lc_buffer_text(&name),
                             row.total,
                             tui->model.selection.cost.value,
                             branches[branches->first_child].total.value,
                             NULL,
                             &row.causes};
        lc_draw_cost_row(tui, &drawn, i == cursor->at);
        free(lead);
        free(indented);
        LC_ARRAY_FREE(name);
    }
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    return lc_subject_in_tree(lc_outline_row_at(&((lines *)state)->view, index).label);
}

static lc_subject owner(lc_tui *tui, void *state) {
    lc_outline_view *view = &((lines *)state)->view;
    uint32_t branch = view->places.items[lc_tui_cursor(tui)->at].first;
    return lc_subject_in_tree(lc_nearest_of_mine(&view->tree, &view->labeller, branch));
}

static void set_open(lc_tui *tui, lines *self, size_t index, bool open) {
    self->followed = self->view.places.items[index].path;
    *lc_map_at(&self->open[self->view.shape], self->followed) = open;
    unfold(tui, self);
}

static bool reveal(lc_tui *tui, void *state) {
    lines *self = state;
    lc_outline_complete(&self->view);
    unfold(tui, self);
    uint32_t wanted = lc_tui_search_tree(tui, &self->view.tree, &self->view.labeller);
    if (!wanted) return false;
    lc_map way = {0};
    for (uint32_t branch = wanted; branch; branch = self->view.tree.items[branch].parent)
        *lc_map_at(&way, branch) = true;
    /* A row's children follow it, so one pass meets the whole way as it opens. */
    for (size_t i = 0; i < self->view.places.count; i++) {
        lc_outline_place place = self->view.places.items[i];
        if (!lc_map_get(&way, place.first)) continue;
        lc_tui_cursor(tui)->at = i;
        if (place.last != wanted && lc_map_get(&way, place.last)) set_open(tui, self, i, true);
    }
    lc_map_free(&way);
    return true;
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    lines *self = state;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    size_t at = cursor->at;
    if (action == LC_DO_VARY) {
        self->turns++;
        *cursor = (lc_list_cursor){0};
        lc_tui_release(tui, LC_LINES);
        return true;
    }
    if (!cursor->count) return false;
    if (action == LC_DO_RIGHT && !lc_outline_has_children(&self->view, at)) {
        lc_tui_say(tui, "Nothing is under this row. Press c for its callers, or s for its source.");
    } else if (action == LC_DO_RIGHT && is_open(self, at)) {
        cursor->at++;
    } else if (action == LC_DO_LEFT && !is_open(self, at)) {
        const lc_outline_place *places = self->view.places.items;
        while (places[at].depth && places[cursor->at].depth >= places[at].depth) cursor->at--;
    } else if (action == LC_DO_RIGHT || action == LC_DO_LEFT || action == LC_DO_ENTER) {
        set_open(tui, self, at, !is_open(self, at));
    } else if (action == LC_DO_HOTTEST) {
        self->followed =
            lc_outline_open_hottest(&self->view, self->view.places.items[at], &self->open[self->view.shape]);
        unfold(tui, self);
    } else {
        return false;
    }
    return true;
}

const lc_screen lc_lines_screen = {.name = "Lines",
                                   .hints = " Right unfold  * hottest  s source  f focus  x hide  t shape",
                                   .state_size = sizeof(lines),
                                   .is_list = true,
                                   .prepare = prepare,
                                   .release = release,
                                   .draw = draw,
                                   .subject_at = subject_at,
                                   .act = act,
                                   .owner = owner,
                                   .reveal = reveal};
