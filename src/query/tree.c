#include "query/tree.h"

#include "query/group.h"

lc_frame_numbers lc_frame_numbers_for(const lc_selection *selection) {
    return (lc_frame_numbers){selection, lc_alloc(selection->profile->frames.count, sizeof(uint32_t)), {0}};
}

uint32_t lc_frame_number(lc_frame_numbers *numbers, lc_frame_id frame) {
    if (numbers->by_frame[frame]) return numbers->by_frame[frame];
    const lc_selection *selection = numbers->selection;
    uint32_t *number =
        lc_map_at(&numbers->by_key, lc_frame_key(selection->profile, frame, lc_tree_grouping(selection, frame)));
    if (!*number) *number = (uint32_t)numbers->by_key.count;
    return numbers->by_frame[frame] = *number * 2 + selection->marks[frame].mine;
}

void lc_frame_numbers_free(lc_frame_numbers *numbers) {
    free(numbers->by_frame);
    lc_map_free(&numbers->by_key);
}

void lc_tree_free(lc_tree *tree) {
    LC_ARRAY_FREE(*tree);
    LC_ARRAY_FREE(tree->mixes);
}

lc_causes lc_branch_causes(const lc_tree *tree, uint32_t branch) {
    const lc_branch *of = &tree->items[branch];
    if (of->causes >= LC_CAUSE_COUNT) return tree->mixes.items[of->causes - LC_CAUSE_COUNT];
    lc_causes causes = {0};
    causes.of[of->causes] = of->total.value;
    return causes;
}

void lc_branch_add(lc_tree *tree, uint32_t branch, lc_cost cost, lc_cause cause) {
    lc_branch *to = &tree->items[branch];
    if (to->causes < LC_CAUSE_COUNT && to->total.value == 0) to->causes = cause;
    if (to->causes < LC_CAUSE_COUNT && to->causes != cause) {
        lc_causes so_far = lc_branch_causes(tree, branch);
        to->causes = LC_CAUSE_COUNT + (uint32_t)tree->mixes.count;
        LC_PUSH(tree->mixes, so_far);
    }
    if (to->causes >= LC_CAUSE_COUNT) tree->mixes.items[to->causes - LC_CAUSE_COUNT].of[cause] += cost.value;
    lc_cost_add(&to->total, cost);
}

typedef struct {
    double total;
    uint32_t branch;
} ranked;

typedef LC_ARRAY(ranked) ranking;

static int costliest_first(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->total != b->total) return a->total > b->total ? -1 : 1;
    return (a->branch > b->branch) - (a->branch < b->branch);
}

static void link_in_order(lc_branch *branches, uint32_t parent, const uint32_t *children, size_t count,
                          ranking *order) {
    order->count = 0;
    for (size_t i = 0; i < count; i++) LC_PUSH(*order, (ranked){branches[children[i]].total.value, children[i]});
    if (order->count > 1) qsort(order->items, order->count, sizeof *order->items, costliest_first);
    uint32_t next = 0;
    for (size_t i = order->count; i-- > 0; next = order->items[i].branch)
        branches[order->items[i].branch].next_sibling = next;
    branches[parent].first_child = next;
}

/* Siblings lie far apart. Listed side by side they can be fetched at once, where a chain is fetched link by link. */
void lc_link_branches(lc_tree *tree) {
    lc_branch *branches = tree->items;
    uint32_t *ends = lc_alloc(tree->count + 1, sizeof *ends), *children = lc_alloc(tree->count, sizeof *children);
    for (size_t id = 1; id < tree->count; id++) ends[branches[id].parent + 1] += branches[id].total.samples != 0;
    for (size_t id = 1; id < tree->count; id++) ends[id] += ends[id - 1];
    for (uint32_t id = 1; id < tree->count; id++)
        if (branches[id].total.samples) children[ends[branches[id].parent]++] = id;
    ranking order = {0};
    for (uint32_t id = 0, start = 0; id < tree->count; start = ends[id++])
        link_in_order(branches, id, children + start, ends[id] - start, &order);
    LC_ARRAY_FREE(order);
    free(children);
    free(ends);
}
