#include "query/calls/tree.h"

#include "query/groups/group.h"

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

static void sort_ranked(ranked *items, size_t count) {
    enum { MOST_BY_INSERTION = 48 };
    if (count > MOST_BY_INSERTION) {
        qsort(items, count, sizeof *items, costliest_first);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        ranked moving = items[i];
        size_t at = i;
        for (; at && items[at - 1].total < moving.total; at--) items[at] = items[at - 1];
        items[at] = moving;
    }
}

static void link_in_order(lc_branch *branches, uint32_t parent, const uint32_t *children, size_t count,
                          ranking *order) {
    LC_RESERVE(*order, count);
    for (size_t i = 0; i < count; i++) order->items[i] = (ranked){branches[children[i]].total.value, children[i]};
    order->count = count;
    sort_ranked(order->items, count);
    uint32_t next = 0;
    for (size_t i = order->count; i-- > 0; next = order->items[i].branch)
        branches[order->items[i].branch].next_sibling = next;
    branches[parent].first_child = next;
}

/* Siblings lie far apart. Listed side by side they can be fetched at once, where a chain is fetched link by link. Most
   branches are an only child, and need no list. */
void lc_link_branches(lc_tree *tree) {
    lc_branch *branches = tree->items;
    uint32_t *ends = lc_alloc(tree->count + 1, sizeof *ends);
    for (size_t id = 1; id < tree->count; id++) ends[branches[id].parent + 1] += branches[id].total.samples != 0;
    for (size_t id = 1; id <= tree->count; id++) ends[id] = ends[id - 1] + (ends[id] > 1 ? ends[id] : 0);
    uint32_t *children = lc_resize(NULL, ends[tree->count], sizeof *children);
    uint32_t *filled = lc_alloc(tree->count, sizeof *filled);
    branches[0].first_child = 0;
    for (uint32_t id = 1; id < tree->count; id++) {
        uint32_t parent = branches[id].parent;
        branches[id].first_child = branches[id].next_sibling = 0;
        if (!branches[id].total.samples) continue;
        if (ends[parent] == ends[parent + 1])
            branches[parent].first_child = id;
        else
            children[ends[parent] + filled[parent]++] = id;
    }
    ranking order = {0};
    for (uint32_t id = 0; id < tree->count; id++)
        if (ends[id] < ends[id + 1]) link_in_order(branches, id, children + ends[id], ends[id + 1] - ends[id], &order);
    LC_ARRAY_FREE(order);
    free(children);
    free(filled);
    free(ends);
}
