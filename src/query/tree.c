#include "query/tree.h"

#include "base/map.h"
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
    uint32_t *frame_keys; /* small numbers, from 1 */
    lc_map keys, children, calls;
} builder;

/* Where a node's samples lie, and the branch of its innermost shown frame. */
typedef struct {
    uint32_t branch, shown;
} place;

static uint32_t key_of(builder *build, lc_frame_id frame) {
    if (build->frame_keys[frame]) return build->frame_keys[frame];
    lc_frame_mark mark = build->selection->marks[frame];
    uint64_t full = lc_frame_key(build->selection->profile, frame, mark.mine ? LC_BY_LINE : LC_BY_FUNCTION);
    uint32_t *key = lc_map_at(&build->keys, full);
    if (!*key) *key = (uint32_t)build->keys.count;
    return build->frame_keys[frame] = *key * 2 + mark.mine;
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
    uint32_t key = key_of(build, frame);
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

static void sum_and_link(lc_tree *tree) {
    lc_branch *branches = tree->items;
    ranked *order = lc_alloc(tree->count, sizeof *order);
    size_t count = 0;
    for (uint32_t id = (uint32_t)tree->count - 1; id > TOP; id--) {
        lc_cost_add(&branches[branches[id].parent].total, branches[id].total);
        lc_causes_add(&branches[branches[id].parent].causes, &branches[id].causes);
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
    builder build = {.selection = selection};
    build.frame_keys = lc_alloc(selection->profile->frames.count, sizeof *build.frame_keys);
    add_branch(&build, TOP, 0, 0);
    add_branch(&build, TOP, 0, 0);
    place_nodes(&build, shape);
    sum_and_link(&build.tree);
    LC_ARRAY_FREE(build.states);
    lc_map_free(&build.keys);
    lc_map_free(&build.children);
    lc_map_free(&build.calls);
    free(build.frame_keys);
    return build.tree;
}
