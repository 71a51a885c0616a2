#include "query/tree.h"

#include "query/group.h"

enum { TOP, REST };

typedef struct {
    uint32_t key;
    uint32_t open; /* how often the stack being visited holds the branch */
} branch_state;

typedef struct {
    const lc_selection *selection;
    lc_tree tree;
    LC_ARRAY(branch_state) states;
    lc_frame_numbers numbers;
    lc_map children, calls;
} builder;

/* Where a node's samples lie, and the branch of its innermost shown frame. */
typedef struct {
    uint32_t branch, shown;
} place;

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

/* A function that merely appears twice, as a dispatcher does, is no recursion: the same caller must call it again. */
static uint32_t repeated_call(builder *build, uint32_t parent, uint32_t key) {
    const branch_state *states = build->states.items;
    const lc_branch *branches = build->tree.items;
    if (states[parent].key == key) return parent;
    uint32_t *seen = lc_map_at(&build->calls, lc_pair(states[parent].key, key));
    for (uint32_t above = *seen ? parent : TOP; above != TOP; above = branches[above].parent)
        if (states[above].key == key && states[branches[above].parent].key == states[parent].key) return above;
    *seen = true;
    return TOP;
}

static uint32_t add_branch(builder *build, uint32_t parent, lc_frame_id frame, uint32_t key) {
    LC_PUSH(build->tree, (lc_branch){.frame = frame, .parent = parent});
    LC_PUSH(build->states, (branch_state){.key = key});
    return (uint32_t)build->tree.count - 1;
}

static uint32_t enter(builder *build, uint32_t parent, lc_frame_id frame) {
    uint32_t key = lc_frame_number(&build->numbers, frame);
    uint32_t *child = lc_map_at(&build->children, lc_pair(parent, key));
    if (!*child) *child = repeated_call(build, parent, key);
    if (!*child) *child = add_branch(build, parent, frame, key);
    uint32_t open = ++build->states.items[*child].open;
    build->tree.items[*child].recursion = LC_MAX(build->tree.items[*child].recursion, open);
    return *child;
}

static void place_nodes(builder *build, lc_tree_shape shape) {
    const lc_node *nodes = build->selection->nodes;
    const lc_frame_mark *marks = build->selection->marks;
    place *places = lc_alloc(build->selection->node_count, sizeof *places);
    places[0] = (place){REST, TOP};
    for (uint32_t index = 0; index < build->selection->node_count; index++) {
        const lc_node *node = &nodes[index];
        for (uint32_t left = index ? index - 1 : 0; left != node->parent; left = nodes[left].parent)
            if (marks[nodes[left].frame].role != LC_ROLE_HIDDEN) build->states.items[places[left].branch].open--;
        place here = places[node->parent];
        if (marks[node->frame].role == LC_ROLE_SHOWN)
            here.branch = here.shown = enter(build, shape == LC_TREE_TOP_DOWN ? here.shown : TOP, node->frame);
        else if (marks[node->frame].role == LC_ROLE_CALLED)
            here.branch = enter(build, here.branch, node->frame);
        places[index] = here;
        build->tree.items[here.branch].self += node->self.value;
        lc_cost_add(&build->tree.items[here.branch].total, node->self);
        build->tree.items[here.branch].causes.of[node->cause] += node->self.value;
    }
    free(places);
}

typedef struct {
    double total;
    uint32_t branch;
} ranked;

static int cheapest_first(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->total != b->total) return a->total < b->total ? -1 : 1;
    return (a->branch < b->branch) - (a->branch > b->branch);
}

void lc_link_branches(lc_tree *tree) {
    lc_branch *branches = tree->items;
    ranked *order = lc_alloc(tree->count, sizeof *order);
    size_t count = 0;
    for (uint32_t id = (uint32_t)tree->count - 1; id > TOP; id--) {
        if (branches[id].total.samples) order[count++] = (ranked){branches[id].total.value, id};
    }
    qsort(order, count, sizeof *order, cheapest_first);
    for (size_t i = 0; i < count; i++) {
        lc_branch *branch = &branches[order[i].branch];
        branch->next_sibling = branches[branch->parent].first_child;
        branches[branch->parent].first_child = order[i].branch;
    }
    free(order);
}

lc_tree lc_call_tree(const lc_selection *selection, lc_tree_shape shape) {
    builder build = {.selection = selection, .numbers = lc_frame_numbers_for(selection)};
    add_branch(&build, TOP, 0, 0);
    add_branch(&build, TOP, 0, 0);
    place_nodes(&build, shape);
    lc_branch *branches = build.tree.items;
    for (uint32_t id = (uint32_t)build.tree.count - 1; id > TOP; id--) {
        lc_cost_add(&branches[branches[id].parent].total, branches[id].total);
        lc_causes_add(&branches[branches[id].parent].causes, &branches[id].causes);
    }
    lc_link_branches(&build.tree);
    LC_ARRAY_FREE(build.states);
    lc_map_free(&build.children);
    lc_map_free(&build.calls);
    lc_frame_numbers_free(&build.numbers);
    return build.tree;
}
