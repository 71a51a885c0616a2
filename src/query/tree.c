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

static void sort_children(lc_branch *branches, uint32_t parent, ranking *order) {
    order->count = 0;
    for (uint32_t child = branches[parent].first_child; child; child = branches[child].next_sibling)
        LC_PUSH(*order, (ranked){branches[child].total.value, child});
    if (!order->count) return;
    qsort(order->items, order->count, sizeof *order->items, costliest_first);
    branches[parent].first_child = order->items[0].branch;
    for (size_t i = 0; i < order->count; i++)
        branches[order->items[i].branch].next_sibling = i + 1 < order->count ? order->items[i + 1].branch : 0;
}

void lc_link_branches(lc_tree *tree) {
    lc_branch *branches = tree->items;
    for (size_t id = 0; id < tree->count; id++) branches[id].first_child = 0;
    ranking order = {0};
    for (uint32_t id = (uint32_t)tree->count; id-- > 0;) {
        lc_branch *branch = &branches[id];
        if (branch->first_child && branches[branch->first_child].next_sibling) sort_children(branches, id, &order);
        if (!id || !branch->total.samples) continue;
        branch->next_sibling = branches[branch->parent].first_child;
        branches[branch->parent].first_child = id;
    }
    LC_ARRAY_FREE(order);
}
