/* The flame graph. The cursor's position is the index of the selected box. */
#include "query/groups/group.h"
#include "ui/text/draw_flame.h"
#include "ui/tui/screen.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"

enum { LINES_BELOW_GRAPH = 2 };

/* A branch by the keys of its frames from the root down, which outlast the tree. */
typedef LC_ARRAY(uint64_t) route;

typedef struct {
    lc_tree tree;
    lc_change *changes; /* by branch, in a comparison */
    lc_flame boxes;
    lc_labeller labeller;
    uint32_t root, selected, first_depth;
    route to_root, to_selected;
} flame;

static uint64_t key_of(const flame *self, uint32_t branch) {
    const lc_selection *selection = self->labeller.selection;
    lc_frame_id frame = self->tree.items[branch].frame;
    return frame ? lc_frame_key(selection->profile, frame, lc_tree_grouping(selection, frame)) : 0;
}

/* It is kept innermost first. */
static void remember(const flame *self, uint32_t branch, route *way) {
    for (way->count = 0; branch; branch = self->tree.items[branch].parent) LC_PUSH(*way, key_of(self, branch));
}

/* As far as the tree still goes. */
static uint32_t follow(const flame *self, const route *way) {
    uint32_t branch = 0;
    for (size_t i = way->count; i-- > 0;) {
        uint32_t child = self->tree.items[branch].first_child;
        while (child && key_of(self, child) != way->items[i]) child = self->tree.items[child].next_sibling;
        if (!child) break;
        branch = child;
    }
    return branch;
}

static void lay_out(lc_tui *tui, flame *self) {
    LC_ARRAY_FREE(self->boxes);
    self->boxes =
        lc_lay_out_flame(self->labeller.selection, &self->tree, self->root, LC_MAX(tui->display.terminal.width, 1));
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    *cursor = (lc_list_cursor){.count = self->boxes.count};
    for (size_t i = 0; i < self->boxes.count; i++)
        if (self->boxes.items[i].branch == self->selected) cursor->at = i;
}

static void prepare(lc_tui *tui, void *state) {
    flame *self = state;
    lc_diff_tree both = tui->model.join ? lc_diff_tree_of(&tui->model.diff) : (lc_diff_tree){0};
    self->tree = tui->model.join ? both.tree : lc_call_tree(&tui->model.selection, LC_TREE_TOP_DOWN);
    self->changes = both.changes.items;
    self->labeller = lc_labeller_for(&tui->model.selection);
    self->root = follow(self, &self->to_root);
    self->selected = follow(self, &self->to_selected);
    lay_out(tui, self);
}

static void release(void *state, bool for_good) {
    flame *self = state;
    if (for_good) {
        LC_ARRAY_FREE(self->to_root);
        LC_ARRAY_FREE(self->to_selected);
        return;
    }
    remember(self, self->root, &self->to_root);
    remember(self, self->selected, &self->to_selected);
    lc_tree_free(&self->tree);
    free(self->changes);
    LC_ARRAY_FREE(self->boxes);
    lc_labeller_free(&self->labeller);
}

static lc_flame_picture picture_of(flame *self, size_t selected) {
    return (lc_flame_picture){&self->tree, &self->boxes, &self->labeller, &self->boxes.items[selected], self->changes};
}

static void describe(lc_tui *tui, const flame *self, const lc_flame_picture *picture) {
    lc_terminal *terminal = &tui->display.terminal;
    const lc_selection *selection = &tui->model.selection;
    const lc_branch *branch = &self->tree.items[self->selected];
    char *zoomed = lc_format(", %s of the zoomed frame",
                             lc_share_figure(branch->total.value, self->tree.items[self->root].total.value).text);
    char *figures = lc_format("%s, %s of all%s  ", lc_cost_figure(selection, branch->total.value).text,
                              lc_cost_share_figure(selection, branch->total.value).text, self->root ? zoomed : "");
    lc_put(terminal, LC_BOLD, figures);
    lc_put(terminal, LC_PLACE, lc_label_box(picture, picture->selected).name);
    lc_put_spaces(terminal, 2);
    lc_causes causes = lc_branch_causes(&self->tree, self->selected);
    lc_put(terminal, LC_CAUSE, lc_causes_figure(selection, &causes, false).text);
    free(zoomed);
    free(figures);
}

static void describe_change(lc_tui *tui, const flame *self, const lc_flame_picture *picture) {
    lc_terminal *terminal = &tui->display.terminal;
    char *figures = lc_describe_change(&tui->model.diff, &self->changes[self->selected]);
    lc_put(terminal, LC_BOLD, figures);
    lc_put_spaces(terminal, 2);
    lc_put(terminal, LC_PLACE, lc_label_box(picture, picture->selected).name);
    free(figures);
}

static void draw(lc_tui *tui, void *state) {
    flame *self = state;
    self->selected = self->boxes.items[lc_tui_cursor(tui)->at].branch;
    if (self->boxes.items->width != tui->display.terminal.width) lay_out(tui, self);
    lc_flame_picture picture = picture_of(self, lc_tui_cursor(tui)->at);
    uint32_t depths = (uint32_t)LC_MAX(lc_tui_body_height(tui) - LINES_BELOW_GRAPH, 1), depth = picture.selected->depth;
    self->first_depth = LC_MAX(LC_MIN(self->first_depth, depth), depth + 1 - LC_MIN(depth + 1, depths));
    lc_draw_flame(&tui->display.terminal, &picture, self->first_depth, depths);
    lc_display_move(&tui->display, LC_BODY_ROW + (int)depths);
    lc_draw_flame_legend(&tui->display.terminal, &picture);
    (self->changes ? describe_change : describe)(tui, self, &picture);
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    lc_flame_picture picture = picture_of(state, index);
    return lc_subject_in_tree(lc_label_box(&picture, picture.selected));
}

static lc_subject owner(lc_tui *tui, void *state) {
    flame *self = state;
    uint32_t branch = self->boxes.items[lc_tui_cursor(tui)->at].branch;
    return lc_subject_in_tree(lc_nearest_of_mine(&self->tree, &self->labeller, branch));
}

/* Leaves the cursor where it is if no box is there. */
static bool select_box(lc_tui *tui, const flame *self, uint32_t depth, int column) {
    for (size_t i = 0; i < self->boxes.count; i++) {
        const lc_flame_box *box = &self->boxes.items[i];
        if (box->depth != depth || column < box->start || column >= box->start + box->width) continue;
        lc_tui_cursor(tui)->at = i;
        return true;
    }
    return false;
}

static void zoom(lc_tui *tui, flame *self, uint32_t root) {
    self->selected = self->boxes.items[lc_tui_cursor(tui)->at].branch;
    self->root = root;
    self->first_depth = 0;
    lay_out(tui, self);
}

/* A frame that is too narrow to have a box is zoomed into. */
static bool reveal(lc_tui *tui, void *state) {
    flame *self = state;
    uint32_t wanted = lc_tui_search_tree(tui, &self->tree, &self->labeller);
    if (wanted) zoom(tui, self, wanted);
    if (wanted) lc_tui_cursor(tui)->at = 0;
    return wanted;
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    flame *self = state;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    const lc_flame_box *box = &self->boxes.items[cursor->at];
    switch (action) {
    case LC_DO_LEFT: cursor->at -= cursor->at && box[-1].depth == box->depth; return true;
    case LC_DO_RIGHT: cursor->at += cursor->at + 1 < cursor->count && box[1].depth == box->depth; return true;
    case LC_DO_DOWN: select_box(tui, self, box->depth + 1, box->start); return true;
    case LC_DO_UP:
        if (!box->depth) zoom(tui, self, self->tree.items[self->root].parent);
        box = &self->boxes.items[cursor->at];
        select_box(tui, self, box->depth - 1, box->start);
        return true;
    case LC_DO_LAST:
    case LC_DO_HOTTEST:
        for (uint32_t depth = box->depth; select_box(tui, self, depth, box->start);) depth++;
        return true;
    case LC_DO_FIRST: cursor->at = 0; return true;
    case LC_DO_ENTER: zoom(tui, self, box->branch); return true;
    case LC_DO_RESET: zoom(tui, self, 0); return true;
    default: return false;
    }
}

static void point(lc_tui *tui, void *state, lc_input mouse) {
    flame *self = state;
    size_t before = lc_tui_cursor(tui)->at;
    if (mouse.kind != LC_INPUT_PRESS || mouse.row >= lc_tui_body_height(tui) - LINES_BELOW_GRAPH) return;
    if (!select_box(tui, self, self->first_depth + (uint32_t)mouse.row, mouse.column))
        act(tui, self, LC_DO_RESET);
    else if (lc_tui_cursor(tui)->at == before)
        act(tui, self, LC_DO_ENTER);
}

const lc_screen lc_flame_screen = {.name = "Flame",
                                   .hints = " Arrows move  Enter zoom  Esc reset  s source  f focus",
                                   .hints_when_comparing = " Arrows move  Enter zoom  Esc reset  f focus",
                                   .state_size = sizeof(flame),
                                   .prepare = prepare,
                                   .release = release,
                                   .draw = draw,
                                   .subject_at = subject_at,
                                   .act = act,
                                   .point = point,
                                   .owner = owner,
                                   .reveal = reveal};
