#include "query/calls/callers.h"

#include "query/calls/callee.h"
#include "query/calls/edges.h"
#include "query/calls/tree.h"
#include "query/groups/group.h"
#include "query/runtimes.h"

typedef enum { NEXT_FRAME, AS_WRITTEN } callee_rule;

typedef struct {
    bool is_under_match;
    lc_frame_id caller; /* above a match, the last shown frame so far */
    lc_frame_id callee;
    bool is_settled; /* no deeper frame can take the callee's place */
} position;

static void step_below(const lc_selection *selection, uint32_t index, callee_rule rule, position *here) {
    lc_frame_id frame = selection->nodes[index].frame;
    here->is_settled = rule == NEXT_FRAME || selection->marks[frame].role == LC_ROLE_SHOWN;
    if (here->is_settled) {
        if (!here->callee) here->callee = frame;
        return;
    }
    lc_callee callee = {frame, lc_frame_function(selection->profile, frame)->flags,
                        !here->callee && lc_is_plumbing(selection->profile, frame)};
    here->callee = lc_callee_at(selection, index, callee, here->callee);
}

static void charge(lc_neighbours *list, lc_map *rows, lc_frame_numbers *numbers, lc_frame_id frame,
                   const lc_node *node) {
    uint32_t *row = lc_map_at(rows, frame ? lc_frame_number(numbers, frame) : 0);
    if (!*row || !list->count) {
        LC_PUSH(*list, (lc_neighbour){.frame = frame});
        *row = (uint32_t)list->count;
    }
    lc_cost_add(&list->items[*row - 1].cost, node->self);
    list->items[*row - 1].causes.of[node->cause] += node->self.value;
}

static lc_neighbourhood find(const lc_selection *selection, const bool *matches, callee_rule rule) {
    if (selection->edges.count) return lc_neighbours_by_edges(selection, matches);
    lc_neighbourhood found = {0};
    lc_frame_numbers numbers = lc_frame_numbers_for(selection);
    lc_map caller_rows = {0}, callee_rows = {0};
    position *positions = lc_alloc(selection->node_count, sizeof *positions);
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        position here = positions[node->parent];
        lc_role role = selection->marks[node->frame].role;
        if (matches[node->frame])
            here = (position){.is_under_match = true, .caller = here.caller};
        else if (!here.is_under_match && role == LC_ROLE_SHOWN)
            here.caller = node->frame;
        else if (here.is_under_match && !here.is_settled && role != LC_ROLE_HIDDEN)
            step_below(selection, index, rule, &here);
        positions[index] = here;
        if (!here.is_under_match || !node->self.samples) continue;
        lc_cost_add(&found.total, node->self);
        charge(&found.callers, &caller_rows, &numbers, here.caller, node);
        charge(&found.callees, &callee_rows, &numbers, here.callee, node);
    }
    free(positions);
    lc_map_free(&caller_rows);
    lc_map_free(&callee_rows);
    lc_frame_numbers_free(&numbers);
    return found;
}

lc_neighbourhood lc_find_neighbours(const lc_selection *selection, const bool *matches) {
    return find(selection, matches, NEXT_FRAME);
}

lc_neighbourhood lc_find_neighbours_as_written(const lc_selection *selection, const bool *matches) {
    return find(selection, matches, AS_WRITTEN);
}

static int costliest_first(const void *left, const void *right) {
    const lc_neighbour *a = left, *b = right;
    if (a->cost.value != b->cost.value) return a->cost.value < b->cost.value ? 1 : -1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

lc_neighbours lc_merge_neighbours(const lc_profile *profile, const lc_neighbours *neighbours, lc_grouping by) {
    lc_neighbours merged = {0};
    lc_map rows = {0};
    LC_RESERVE(merged, neighbours->count);
    for (size_t i = 0; i < neighbours->count; i++) {
        const lc_neighbour *each = &neighbours->items[i];
        uint32_t *row = lc_map_at(&rows, lc_group_key(profile, &(lc_group){.frame = each->frame}, by));
        if (!*row) {
            LC_PUSH(merged, (lc_neighbour){.frame = each->frame});
            *row = (uint32_t)merged.count;
        }
        lc_cost_add(&merged.items[*row - 1].cost, each->cost);
        lc_causes_add(&merged.items[*row - 1].causes, &each->causes);
    }
    lc_map_free(&rows);
    qsort(merged.items, merged.count, sizeof *merged.items, costliest_first);
    return merged;
}

lc_causes lc_neighbours_causes(const lc_neighbours *neighbours) {
    lc_causes causes = {0};
    for (size_t i = 0; i < neighbours->count; i++) lc_causes_add(&causes, &neighbours->items[i].causes);
    return causes;
}
