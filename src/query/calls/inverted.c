#include "query/calls/inverted.h"

#include <math.h>

/* The samples of one node, on their way up through its callers. Those at one branch form a list. */
typedef struct {
    uint32_t node, caller, next;
} climber;

typedef struct {
    uint32_t key, first_climber;
} branch_state;

typedef struct {
    uint32_t on_path_of, parent, child; /* branches, plus one for the first two */
} key_state;

typedef struct {
    const lc_selection *selection;
    lc_frame_numbers numbers;
    uint32_t *nearest; /* by node: itself if it is shown, or else the nearest shown caller, or 0 */
    uint32_t *beyond;  /* by shown node: the nearest shown caller of another key */
    uint32_t *run;     /* and how many of its own key lie between them, itself included */
    LC_ARRAY(climber) climbers;
    LC_ARRAY(key_state) keys;
    LC_ARRAY(branch_state) states;
    lc_tree tree;
} inverter;

static uint32_t key_at(inverter *work, uint32_t node) {
    uint32_t key = lc_frame_number(&work->numbers, work->selection->nodes[node].frame);
    LC_EXTEND(work->keys, (size_t)key + 1);
    return key;
}

static void link_callers(inverter *work) {
    const lc_node *nodes = work->selection->nodes;
    for (uint32_t node = 1; node < work->selection->node_count; node++) {
        uint32_t above = work->nearest[nodes[node].parent];
        bool shown = work->selection->marks[nodes[node].frame].role == LC_ROLE_SHOWN;
        work->nearest[node] = shown ? node : above;
        if (!shown) continue;
        bool repeats = above && key_at(work, above) == key_at(work, node);
        work->beyond[node] = repeats ? work->beyond[above] : above;
        work->run[node] = repeats ? work->run[above] + 1 : 1;
    }
}

static void move_to_caller(inverter *work, uint32_t parent, uint32_t id) {
    climber *moving = &work->climbers.items[id];
    uint32_t key = moving->caller ? key_at(work, moving->caller) : 0;
    key_state *known = &work->keys.items[key];
    const lc_node *nodes = work->selection->nodes;
    if (known->parent != parent + 1) {
        *known = (key_state){known->on_path_of, parent + 1, (uint32_t)work->tree.count};
        LC_PUSH(work->tree, (lc_branch){.frame = nodes[moving->caller].frame, .parent = parent});
        LC_PUSH(work->states, (branch_state){.key = key});
    }
    lc_branch *child = &work->tree.items[known->child];
    lc_branch_add(&work->tree, known->child, nodes[moving->node].self, nodes[moving->node].cause);
    child->self += nodes[moving->node].self.value;
    if (parent) work->tree.items[parent].self -= nodes[moving->node].self.value;
    child->recursion = LC_MAX(child->recursion, work->run[moving->caller]);
    moving->next = work->states.items[known->child].first_climber;
    work->states.items[known->child].first_climber = id;
}

static void add_callers(inverter *work, uint32_t branch) {
    for (uint32_t above = branch; above; above = work->tree.items[above].parent)
        work->keys.items[work->states.items[above].key].on_path_of = branch + 1;
    for (uint32_t id = work->states.items[branch].first_climber, next; id; id = next) {
        climber *each = &work->climbers.items[id];
        next = each->next;
        for (bool repeated = true; repeated && (each->caller = work->beyond[each->caller]);) {
            uint32_t key = key_at(work, each->caller);
            repeated = work->keys.items[key].on_path_of == branch + 1;
        }
        if (each->caller) move_to_caller(work, branch, id);
    }
}

lc_tree lc_inverted_tree(const lc_selection *selection, double smallest_share) {
    inverter work = {.selection = selection, .numbers = lc_frame_numbers_for(selection)};
    uint32_t *by_node = lc_alloc(3 * (size_t)selection->node_count, sizeof *by_node);
    work.nearest = by_node;
    work.beyond = work.nearest + selection->node_count;
    work.run = work.beyond + selection->node_count;
    link_callers(&work);
    LC_PUSH(work.tree, (lc_branch){.total = selection->cost, .causes = LC_CAUSE_COUNT});
    LC_PUSH(work.tree.mixes, selection->causes);
    LC_EXTEND(work.states, 1);
    LC_EXTEND(work.keys, 1);
    LC_EXTEND(work.climbers, 1);
    for (uint32_t node = 0; node < selection->node_count; node++) {
        if (!selection->nodes[node].self.samples) continue;
        LC_PUSH(work.climbers, (climber){node, work.nearest[node], 0});
        move_to_caller(&work, 0, (uint32_t)work.climbers.count - 1);
    }
    for (uint32_t branch = 1; branch < work.tree.count; branch++)
        if (fabs(work.tree.items[branch].total.value) >= smallest_share * fabs(selection->cost.value))
            add_callers(&work, branch);
    lc_link_branches(&work.tree);
    free(by_node);
    lc_frame_numbers_free(&work.numbers);
    LC_ARRAY_FREE(work.climbers);
    LC_ARRAY_FREE(work.keys);
    LC_ARRAY_FREE(work.states);
    return work.tree;
}
