/* The trees that go from the outside in. A large profile has a million branches, most with a child or two, so those are
   found through their parent, and only the rest through a hash map. */
#include "query/tree.h"

enum { TOP, REST, MOST_LISTED_CHILDREN = 3, NODES_AHEAD = 8 };

/* As a first child: they are all in the hash map. */
#define MAPPED UINT32_MAX

typedef struct {
    uint32_t key;
    uint32_t open; /* how often the stack being visited holds the branch */
} branch_state;

typedef struct {
    uint32_t root; /* its branch under TOP */
    uint32_t open; /* how often the stack being visited holds the key */
} key_state;

typedef struct {
    const lc_selection *selection;
    lc_tree tree;
    LC_ARRAY(branch_state) states;
    LC_ARRAY(key_state) keys;
    lc_frame_numbers numbers;
    lc_map children;
} builder;

/* Where a node's samples lie, and the branch of its innermost shown frame. */
typedef struct {
    uint32_t end, branch, shown;
    bool entered;
} place;

/* A function that merely appears twice, as a dispatcher does, is no recursion: the same caller must call it again. */
static uint32_t repeated_call(const builder *build, uint32_t parent, uint32_t key) {
    const branch_state *states = build->states.items;
    const lc_branch *branches = build->tree.items;
    if (states[parent].key == key) return parent;
    for (uint32_t above = build->keys.items[key].open ? parent : TOP; above != TOP; above = branches[above].parent)
        if (states[above].key == key && states[branches[above].parent].key == states[parent].key) return above;
    return TOP;
}

/* The place that holds the parent's child with that key, or that will. It holds until a branch is added. */
static uint32_t *link_to(builder *build, uint32_t parent, uint32_t key) {
    if (parent == TOP) return &build->keys.items[key].root;
    lc_branch *branches = build->tree.items;
    uint32_t *link = &branches[parent].first_child;
    if (*link != MAPPED) {
        for (int listed = 0; listed < MOST_LISTED_CHILDREN; listed++, link = &branches[*link].next_sibling)
            if (!*link || build->states.items[*link].key == key) return link;
        for (uint32_t child = branches[parent].first_child; child; child = branches[child].next_sibling)
            *lc_map_at(&build->children, lc_pair(parent, build->states.items[child].key)) = child;
        branches[parent].first_child = MAPPED;
    }
    return lc_map_at(&build->children, lc_pair(parent, key));
}

static void add_branch(builder *build, uint32_t parent, lc_frame_id frame, uint32_t key) {
    LC_PUSH(build->tree, (lc_branch){.frame = frame, .parent = parent});
    LC_PUSH(build->states, (branch_state){.key = key});
}

static uint32_t enter(builder *build, uint32_t parent, lc_frame_id frame) {
    uint32_t key = lc_frame_number(&build->numbers, frame);
    if (key >= build->keys.count) LC_EXTEND(build->keys, (size_t)key + 1);
    uint32_t *link = link_to(build, parent, key), child = *link ? *link : repeated_call(build, parent, key);
    if (!child) {
        child = *link = (uint32_t)build->tree.count;
        add_branch(build, parent, frame, key);
    }
    build->keys.items[key].open++;
    uint32_t open = ++build->states.items[child].open;
    build->tree.items[child].recursion = LC_MAX(build->tree.items[child].recursion, open);
    return child;
}

static void leave(builder *build, uint32_t branch) {
    build->states.items[branch].open--;
    build->keys.items[build->states.items[branch].key].open--;
}

static uint32_t root_of(const builder *build, lc_frame_id frame) {
    uint32_t key = build->numbers.by_frame[frame];
    return key < build->keys.count ? build->keys.items[key].root : TOP;
}

/* Nodes name their frames in no order, so the time would go in waiting for memory. Inlined, since a compiler drops the
   call of a function that only prefetches. */
static inline __attribute__((always_inline)) void look_ahead(const builder *build, const lc_node *coming) {
    __builtin_prefetch(&build->numbers.by_frame[coming[NODES_AHEAD].frame]);
    uint32_t root = root_of(build, coming->frame);
    __builtin_prefetch(&build->tree.items[root], 1);
    __builtin_prefetch(&build->tree.items[root].total, 1);
    __builtin_prefetch(&build->states.items[root], 1);
    uint32_t parent = root_of(build, build->selection->nodes[coming->parent].frame);
    if (parent) lc_map_prefetch(&build->children, lc_pair(parent, build->numbers.by_frame[coming->frame]));
}

static void place_nodes(builder *build, lc_tree_shape shape, uint32_t *placed) {
    const lc_selection *selection = build->selection;
    LC_ARRAY(place) path = {0};
    LC_PUSH(path, (place){UINT32_MAX, REST, TOP, false});
    for (uint32_t index = 0; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        if (shape == LC_TREE_BY_LINE && index + 2 * NODES_AHEAD < selection->node_count)
            look_ahead(build, node + NODES_AHEAD);
        for (; LC_LAST(path).end <= index; path.count--)
            if (LC_LAST(path).entered) leave(build, LC_LAST(path).branch);
        place here = LC_LAST(path);
        lc_role role = index ? selection->marks[node->frame].role : LC_ROLE_HIDDEN;
        if (role == LC_ROLE_SHOWN)
            here.branch = here.shown = enter(build, shape == LC_TREE_TOP_DOWN ? here.shown : TOP, node->frame);
        if (role == LC_ROLE_CALLED) here.branch = enter(build, here.branch, node->frame);
        here.end = node->end;
        here.entered = role != LC_ROLE_HIDDEN;
        LC_PUSH(path, here);
        if (placed) placed[index] = here.branch;
        if (!node->self.samples) continue;
        build->tree.items[here.branch].self += node->self.value;
        lc_branch_add(&build->tree, here.branch, node->self, node->cause);
    }
    LC_ARRAY_FREE(path);
}

static void add_to_parent(lc_tree *tree, uint32_t id) {
    lc_branch branch = tree->items[id];
    if (!branch.total.samples) return;
    if (branch.causes < LC_CAUSE_COUNT) {
        lc_branch_add(tree, branch.parent, branch.total, (lc_cause)branch.causes);
        return;
    }
    lc_causes causes = lc_branch_causes(tree, id);
    tree->items[branch.parent].total.samples += branch.total.samples;
    for (int cause = 0; cause < LC_CAUSE_COUNT; cause++)
        if (causes.of[cause] != 0) lc_branch_add(tree, branch.parent, (lc_cost){causes.of[cause], 0}, (lc_cause)cause);
}

lc_tree lc_call_tree(const lc_selection *selection, lc_tree_shape shape) {
    return lc_call_tree_placing(selection, shape, NULL);
}

lc_tree lc_call_tree_placing(const lc_selection *selection, lc_tree_shape shape, uint32_t *placed) {
    builder build = {.selection = selection, .numbers = lc_frame_numbers_for(selection)};
    /* The most that there can be, so that nothing is copied. What is never used is never touched. */
    LC_RESERVE(build.tree, (size_t)selection->node_count + REST);
    LC_RESERVE(build.states, (size_t)selection->node_count + REST);
    add_branch(&build, TOP, 0, 0);
    add_branch(&build, TOP, 0, 0);
    place_nodes(&build, shape, placed);
    for (uint32_t id = (uint32_t)build.tree.count - 1; id > TOP; id--) {
        __builtin_prefetch(&build.tree.items[build.tree.items[id - LC_MIN(id, 2U * NODES_AHEAD)].parent].total, 1);
        add_to_parent(&build.tree, id);
    }
    LC_ARRAY_FREE(build.states);
    LC_ARRAY_FREE(build.keys);
    lc_frame_numbers_free(&build.numbers);
    lc_map_free(&build.children);
    lc_link_branches(&build.tree);
    return build.tree;
}
