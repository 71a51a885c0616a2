#include "view/outline.h"

#include <math.h>

#define SMALLEST_SHARE 0.002
/* In a pruned tree, a callee with this much of a chain's cost counts as the only one. */
#define CHAIN_SHARE 0.9
/* My lines are the answer and library code is the detail, so that must cost more to get a row, and stays shallow. */
enum { LIBRARY_HANDICAP = 5, LIBRARY_DEPTH = 3 };

/* A row before it has its texts. */
typedef struct {
    uint32_t first, last; /* branches */
    uint32_t depth, library_depth, chain_length, recursion;
    double self;
    bool is_last;
} sketch;

typedef LC_ARRAY(sketch) sketches;

typedef struct {
    const lc_selection *selection;
    const lc_branch *branches;
    bool keeps_all;
    double cutoff;
    bool pruned;
} pruner;

static lc_frame_mark mark_of(const pruner *prune, uint32_t branch) {
    return prune->selection->marks[prune->branches[branch].frame];
}

static bool is_library(const pruner *prune, uint32_t branch) {
    return prune->branches[branch].frame && !mark_of(prune, branch).mine;
}

static bool continues_chain(const pruner *prune, const sketch *row) {
    const lc_branch *last = &prune->branches[row->last], *child = &prune->branches[last->first_child];
    if (!is_library(prune, row->first) || !is_library(prune, last->first_child)) return false;
    if (child->total.samples == last->total.samples) return true;
    return !prune->keeps_all && child->total.value >= CHAIN_SHARE * prune->branches[row->first].total.value;
}

static sketch sketch_row(const pruner *prune, uint32_t branch, const sketch *parent) {
    sketch row = {.first = branch, .last = branch, .depth = parent->first ? parent->depth + 1 : 0};
    row.library_depth = mark_of(prune, branch).role == LC_ROLE_CALLED ? parent->library_depth + 1 : 0;
    for (;; row.chain_length++, row.last = prune->branches[row.last].first_child) {
        row.self += prune->branches[row.last].self;
        row.recursion = LC_MAX(row.recursion, prune->branches[row.last].recursion);
        if (!continues_chain(prune, &row)) return row;
    }
}

static bool earns_row(const pruner *prune, uint32_t branch, const sketch *parent) {
    if (prune->keeps_all) return true;
    double cost = fabs(prune->branches[branch].total.value);
    if (mark_of(prune, branch).role != LC_ROLE_CALLED) return cost >= prune->cutoff;
    return prune->branches[parent->first].frame && parent->library_depth < LIBRARY_DEPTH &&
           cost >= LIBRARY_HANDICAP * prune->cutoff;
}

/* Pushes them so that the costliest is on top. */
static void push_children(pruner *prune, const sketch *parent, sketches *waiting) {
    size_t start = waiting->count;
    for (uint32_t child = prune->branches[parent->last].first_child; child;
         child = prune->branches[child].next_sibling) {
        if (earns_row(prune, child, parent))
            LC_PUSH(*waiting, sketch_row(prune, child, parent));
        else if (!parent->first || prune->branches[parent->first].frame)
            prune->pruned = true;
    }
    if (waiting->count > start) LC_LAST(*waiting).is_last = true;
    for (size_t low = start, high = waiting->count; low + 1 < high; low++, high--) {
        sketch swapped = waiting->items[low];
        waiting->items[low] = waiting->items[high - 1];
        waiting->items[high - 1] = swapped;
    }
}

static void sketch_rows(pruner *prune, sketches *rows) {
    sketches waiting = {0};
    rows->count = 0;
    push_children(prune, &(sketch){0}, &waiting);
    while (waiting.count) {
        sketch row = waiting.items[--waiting.count];
        LC_PUSH(*rows, row);
        push_children(prune, &row, &waiting);
    }
    LC_ARRAY_FREE(waiting);
}

/* Starts low enough for a root to be left, and raises the cutoff no further than that. */
static void sketch_within(pruner *prune, size_t limit, sketches *rows) {
    double costliest = fabs(prune->branches[prune->branches[0].first_child].total.value);
    prune->cutoff = LC_MIN(fabs(prune->selection->cost.value) * LC_MIN(SMALLEST_SHARE, 0.1 / (double)limit), costliest);
    sketch_rows(prune, rows);
    while (rows->count > limit && prune->cutoff > 0 && prune->cutoff * 1.1 < costliest) {
        prune->cutoff *= 1.1;
        sketch_rows(prune, rows);
    }
    prune->pruned |= rows->count > limit;
    rows->count = LC_MIN(rows->count, limit);
}

static lc_label label_branch(lc_outline_view *view, const pruner *prune, uint32_t branch) {
    lc_grouping by = mark_of(prune, branch).mine ? LC_BY_LINE : LC_BY_FUNCTION;
    return lc_label_frame(&view->labeller, prune->branches[branch].frame, by);
}

lc_outline_view lc_view_outline(const lc_selection *selection, lc_tree_shape shape, size_t limit) {
    lc_tree tree = lc_call_tree(selection, shape);
    pruner prune = {.selection = selection, .branches = tree.items, .keeps_all = limit == 0};
    sketches rows = {0};
    if (limit)
        sketch_within(&prune, limit, &rows);
    else
        sketch_rows(&prune, &rows);
    lc_outline_view view = {.selection = selection, .pruned = prune.pruned, .labeller = lc_labeller_for(selection)};
    for (size_t i = 0; i < rows.count; i++) {
        const sketch *from = &rows.items[i];
        lc_outline_row row = {.depth = from->depth,
                              .is_last = from->is_last,
                              .recursion = from->recursion,
                              .chain_length = from->chain_length,
                              .self = from->self,
                              .causes = tree.items[from->first].causes,
                              .total = tree.items[from->first].total.value};
        row.label = label_branch(&view, &prune, from->first);
        if (from->chain_length) row.chain_end = label_branch(&view, &prune, from->last).name;
        LC_PUSH(view.rows, row);
    }
    LC_ARRAY_FREE(rows);
    LC_ARRAY_FREE(tree);
    return view;
}

void lc_outline_view_free(lc_outline_view *view) {
    LC_ARRAY_FREE(view->rows);
    lc_labeller_free(&view->labeller);
}
