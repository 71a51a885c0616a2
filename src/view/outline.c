#include "view/outline.h"

#include <math.h>

#include "base/hash.h"
#include "query/calls/inverted.h"
#include "query/groups/group.h"
#include "view/order.h"
#include "view/wording/units.h"

#define SMALLEST_SHARE 0.002
/* In a pruned tree, a callee with this much of a chain's cost counts as the only one. */
#define CHAIN_SHARE 0.9
/* My lines are the answer and library code is the detail, so that must cost more to get a row, and stays shallow. */
enum { LIBRARY_HANDICAP = 5, LIBRARY_DEPTH = 3 };

/* In an inverted tree that is not printed whole, the callers of a smaller branch are not worked out. */
#define SMALLEST_INVERTED_SHARE 0.0002
/* The hottest path ends where less than this is left of the cost that it started with. */
#define SMALLEST_HOT_SHARE 0.2

typedef lc_outline_place sketch;
typedef LC_ARRAY(sketch) sketches;

typedef struct {
    const lc_selection *selection;
    const lc_branch *branches;
    bool keeps_all;
    const lc_map *open; /* or NULL, if every row is */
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
    lc_frame_id frame = prune->branches[branch].frame;
    uint64_t key =
        frame ? lc_frame_key(prune->selection->profile, frame, lc_tree_grouping(prune->selection, frame)) : 0;
    row.path = lc_hash_word(parent->path + 1) ^ key;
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

static lc_label label_branch(lc_outline_view *view, uint32_t branch) {
    lc_frame_id frame = view->tree.items[branch].frame;
    return lc_label_frame(&view->labeller, frame, lc_tree_grouping(view->selection, frame));
}

/* The tree has them costliest first. */
static void sort_siblings(lc_outline_view *view, sketch *siblings, size_t count) {
    lc_order order = view->order;
    if (order.column == LC_SORT_COST && !order.reversed) return;
    lc_sort_key *keys = lc_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const lc_branch *branch = &view->tree.items[siblings[i].first];
        lc_label label = order.column == LC_SORT_NAME ? label_branch(view, siblings[i].first) : (lc_label){0};
        double value = order.column == LC_SORT_SELF ? siblings[i].self : branch->total.value;
        lc_causes causes = lc_branch_causes(&view->tree, siblings[i].first);
        keys[i] = lc_sort_key_for(order, value, value, &causes, &label);
    }
    lc_sort_rows(siblings, sizeof *siblings, keys, count, order);
    free(keys);
}

static void grow(lc_outline_view *view, pruner *prune, uint32_t branch) {
    lc_grow_root(&view->tree, view->selection, branch);
    prune->branches = view->tree.items;
}

/* Pushes them so that the first is on top. */
static void push_children(lc_outline_view *view, pruner *prune, const sketch *parent, sketches *waiting) {
    size_t start = waiting->count;
    grow(view, prune, parent->last);
    for (uint32_t child = prune->branches[parent->last].first_child; child;
         child = prune->branches[child].next_sibling) {
        if (earns_row(prune, child, parent))
            LC_PUSH(*waiting, sketch_row(prune, child, parent));
        else if (!parent->first || prune->branches[parent->first].frame)
            prune->pruned = true;
    }
    if (waiting->count == start) return;
    sort_siblings(view, waiting->items + start, waiting->count - start);
    LC_LAST(*waiting).is_last = true;
    for (size_t low = start, high = waiting->count; low + 1 < high; low++, high--) {
        sketch swapped = waiting->items[low];
        waiting->items[low] = waiting->items[high - 1];
        waiting->items[high - 1] = swapped;
    }
}

static void sketch_rows(lc_outline_view *view, pruner *prune) {
    sketches waiting = {0};
    view->places.count = 0;
    push_children(view, prune, &(sketch){0}, &waiting);
    while (waiting.count) {
        sketch row = waiting.items[--waiting.count];
        LC_PUSH(view->places, row);
        if (!prune->open || lc_map_get(prune->open, row.path)) push_children(view, prune, &row, &waiting);
    }
    LC_ARRAY_FREE(waiting);
}

/* Starts low enough for a line of mine to be left, and raises the cutoff no further than that. */
static void sketch_within(lc_outline_view *view, pruner *prune, size_t limit) {
    const lc_branch *first = &prune->branches[prune->branches[0].first_child];
    if (!first->frame && first->next_sibling) first = &prune->branches[first->next_sibling];
    double costliest = fabs(first->total.value);
    prune->cutoff =
        LC_MIN(fabs(prune->selection->cost.value) * LC_MIN(SMALLEST_SHARE, 0.1 / (double)limit), costliest / 2);
    sketch_rows(view, prune);
    while (view->places.count > limit && prune->cutoff > 0 && prune->cutoff * 1.1 < costliest) {
        prune->cutoff *= 1.1;
        sketch_rows(view, prune);
    }
    prune->pruned |= view->places.count > limit;
    view->places.count = LC_MIN(view->places.count, limit);
}

static lc_outline_view start_view(const lc_selection *selection, lc_tree_shape shape, lc_order order, bool whole) {
    lc_outline_view view = {
        .selection = selection, .shape = shape, .order = order, .labeller = lc_labeller_for(selection)};
    view.tree = shape == LC_TREE_INVERTED ? lc_inverted_tree(selection, whole ? 0 : SMALLEST_INVERTED_SHARE)
                                          : lc_call_tree(selection, shape);
    return view;
}

lc_outline_view lc_view_outline(const lc_selection *selection, lc_tree_shape shape, lc_order order, size_t limit) {
    lc_outline_view view = start_view(selection, shape, order, limit == 0);
    pruner prune = {.selection = selection, .branches = view.tree.items, .keeps_all = limit == 0};
    if (limit)
        sketch_within(&view, &prune, limit);
    else
        sketch_rows(&view, &prune);
    view.pruned = prune.pruned;
    for (size_t i = 0; i < view.places.count; i++) {
        lc_outline_row row = lc_outline_row_at(&view, i);
        LC_PUSH(view.rows, row);
    }
    return view;
}

lc_outline_view lc_view_foldable_outline(const lc_selection *selection, lc_tree_shape shape, lc_order order) {
    if (shape != LC_TREE_BY_LINE || selection->shows_libraries) return start_view(selection, shape, order, false);
    return (lc_outline_view){.selection = selection,
                             .tree = lc_roots_by_line(selection),
                             .shape = shape,
                             .order = order,
                             .has_bare_roots = true,
                             .labeller = lc_labeller_for(selection)};
}

void lc_outline_complete(lc_outline_view *view) {
    if (!view->has_bare_roots) return;
    lc_tree_free(&view->tree);
    view->tree = lc_call_tree(view->selection, view->shape);
    view->has_bare_roots = false;
    view->places.count = 0;
}

bool lc_outline_has_children(const lc_outline_view *view, size_t index) {
    uint32_t last = view->places.items[index].last;
    return view->tree.items[last].first_child || view->tree.items[last].is_bare;
}

void lc_outline_unfold(lc_outline_view *view, const lc_map *open) {
    sketch_rows(view,
                &(pruner){.selection = view->selection, .branches = view->tree.items, .keeps_all = true, .open = open});
}

uint64_t lc_outline_open_hottest(lc_outline_view *view, lc_outline_place from, lc_map *open) {
    pruner prune = {.selection = view->selection, .branches = view->tree.items, .keeps_all = true};
    grow(view, &prune, from.last);
    double least = SMALLEST_HOT_SHARE * prune.branches[from.first].total.value;
    for (uint32_t child;
         (child = prune.branches[from.last].first_child) && prune.branches[child].total.value >= least;) {
        *lc_map_at(open, from.path) = true;
        from = sketch_row(&prune, child, &from);
    }
    return from.path;
}

lc_outline_row lc_outline_row_at(lc_outline_view *view, size_t index) {
    const sketch *from = &view->places.items[index];
    lc_outline_row row = {.label = label_branch(view, from->first),
                          .depth = from->depth,
                          .is_last = from->is_last,
                          .recursion = from->recursion,
                          .chain_length = from->chain_length,
                          .self = from->self,
                          .causes = lc_branch_causes(&view->tree, from->first),
                          .total = view->tree.items[from->first].total.value};
    if (from->chain_length) row.chain_end = label_branch(view, from->last).name;
    return row;
}

void lc_outline_write_name(const lc_outline_view *view, const lc_outline_row *row, bool unicode, lc_buffer *name) {
    static const char *const arrows[2][2] = {{">", "→"}, {"<", "←"}};
    const char *arrow = arrows[view->shape == LC_TREE_INVERTED][unicode];
    lc_buffer_add_text(name, row->label.name);
    if (row->chain_length > 1) lc_buffer_format(name, " %s (%u more)", arrow, row->chain_length - 1);
    if (row->chain_length) lc_buffer_format(name, " %s %s", arrow, row->chain_end);
    /* Twice is usually one overload calling another. */
    if (row->recursion > 2) lc_buffer_format(name, " (%s deep)", lc_count_figure(row->recursion).text);
}

void lc_outline_view_free(lc_outline_view *view) {
    lc_tree_free(&view->tree);
    LC_ARRAY_FREE(view->places);
    LC_ARRAY_FREE(view->rows);
    lc_labeller_free(&view->labeller);
}
