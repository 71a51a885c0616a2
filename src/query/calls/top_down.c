/* Builds top-down call trees. A large profile has a million branches, most with one or two children. Those children are
 * found through their parent, and only the rest through a hash map. */
#include "query/calls/tree.h"
#include "query/groups/group.h"

enum { TOP, REST, MOST_LISTED_CHILDREN = 3 };

/* As a first child: they are all in the hash map. */
#define MAPPED UINT32_MAX

typedef struct {
    uint32_t key;
    uint32_t open; /* how often the stack being visited holds the branch */
    float largest; /* the total of its costliest node, whose frame it has */
} branch_state;

typedef struct {
    uint32_t root; /* its branch under TOP */
    uint32_t open; /* how often the stack being visited holds the key */
} key_state;

/* Where a node's samples lie, and the branch of its innermost shown frame. */
typedef struct {
    uint32_t end, branch, shown;
    bool entered;
} place;

typedef struct {
    const lc_selection *selection;
    lc_tree tree;
    LC_ARRAY(branch_state) states;
    LC_ARRAY(key_state) keys;
    lc_frame_numbers numbers;
    lc_map children;
    LC_ARRAY(place) path; /* to the node being visited */
} builder;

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

static uint32_t enter(builder *build, uint32_t parent, const lc_node *node) {
    lc_frame_id frame = node->frame;
    uint32_t key = build->numbers.by_frame[frame];
    if (!key) key = lc_frame_number(&build->numbers, frame);
    if (key >= build->keys.count) LC_EXTEND(build->keys, (size_t)key + 1);
    uint32_t *link = link_to(build, parent, key), child = *link ? *link : repeated_call(build, parent, key);
    if (!child) {
        child = *link = (uint32_t)build->tree.count;
        add_branch(build, parent, frame, key);
    }
    if (node->total > build->states.items[child].largest) {
        build->states.items[child].largest = (float)node->total;
        build->tree.items[child].frame = frame;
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

/* Ends the places that do not hold the node, and gives the innermost that does. */
static inline place place_above(builder *build, uint32_t node) {
    for (; LC_LAST(build->path).end <= node; build->path.count--)
        if (LC_LAST(build->path).entered) leave(build, LC_LAST(build->path).branch);
    return LC_LAST(build->path);
}

static inline void descend(builder *build, place here, const lc_node *node, bool entered) {
    here.end = node->end;
    here.entered = entered;
    LC_PUSH(build->path, here);
}

static inline void charge(builder *build, uint32_t branch, const lc_node *node) {
    build->tree.items[branch].self += node->self.value;
    lc_branch_add(&build->tree, branch, node->self, node->cause);
}

static lc_role role_of(const lc_selection *selection, uint32_t node) {
    return node ? selection->marks[selection->nodes[node].frame].role : LC_ROLE_HIDDEN;
}

static void place_nodes(builder *build, lc_tree_shape shape, uint32_t *placed) {
    for (uint32_t index = 0; index < build->selection->node_count; index++) {
        const lc_node *node = &build->selection->nodes[index];
        place here = place_above(build, index);
        lc_role role = role_of(build->selection, index);
        if (role == LC_ROLE_SHOWN)
            here.branch = here.shown = enter(build, shape == LC_TREE_TOP_DOWN ? here.shown : TOP, node);
        if (role == LC_ROLE_CALLED) here.branch = enter(build, here.branch, node);
        descend(build, here, node, role != LC_ROLE_HIDDEN);
        if (placed) placed[index] = here.branch;
        if (node->self.samples) charge(build, here.branch, node);
    }
}

/* A place's `shown` is its root. Its `branch` is TOP once library code has been called. */
static void place_on_roots(builder *build) {
    LC_LAST(build->path).shown = REST;
    for (uint32_t index = 0; index < build->selection->node_count; index++) {
        const lc_node *node = &build->selection->nodes[index];
        place here = place_above(build, index);
        lc_role role = role_of(build->selection, index);
        if (role == LC_ROLE_SHOWN) here.branch = here.shown = enter(build, TOP, node);
        here.branch = role == LC_ROLE_CALLED ? TOP : here.branch;
        descend(build, here, node, role == LC_ROLE_SHOWN);
        if (!node->self.samples) continue;
        if (here.branch)
            build->tree.items[here.shown].self += node->self.value;
        else
            build->tree.items[here.shown].is_bare = true;
        lc_branch_add(&build->tree, here.shown, node->self, node->cause);
    }
}

/* For the nodes from `first` to its end. Those of other roots have the branch TOP. */
static void place_callees(builder *build, uint32_t first, uint32_t root, const bool *is_root) {
    const lc_node *nodes = build->selection->nodes;
    for (uint32_t index = first; index < nodes[first].end; index++) {
        place here = place_above(build, index);
        lc_role role = role_of(build->selection, index);
        if (role == LC_ROLE_SHOWN && root == REST) {
            index = nodes[index].end - 1;
            continue;
        }
        bool enters = role == LC_ROLE_CALLED && here.branch != TOP;
        if (role == LC_ROLE_SHOWN) here.branch = is_root[nodes[index].frame] ? root : TOP;
        if (enters) here.branch = enter(build, here.branch, &nodes[index]);
        descend(build, here, &nodes[index], enters);
        if (nodes[index].self.samples && here.branch != TOP && here.branch != root)
            charge(build, here.branch, &nodes[index]);
    }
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
        if (causes.of[cause] != 0)
            lc_branch_add(tree, branch.parent, (lc_cost){.value = causes.of[cause]}, (lc_cause)cause);
}

static builder start_building(const lc_selection *selection, lc_tree tree) {
    builder build = {.selection = selection, .tree = tree, .numbers = lc_frame_numbers_for(selection)};
    LC_EXTEND(build.tree, REST + 1);
    LC_EXTEND(build.states, build.tree.count);
    LC_PUSH(build.path, (place){UINT32_MAX, REST, TOP, false});
    return build;
}

/* Only the branches from `first` on still lack what lies under them. */
static lc_tree finish_building(builder *build, size_t first) {
    for (uint32_t id = (uint32_t)build->tree.count - 1; id > TOP && id >= first; id--)
        if (build->tree.items[id].parent >= first) add_to_parent(&build->tree, id);
    LC_ARRAY_FREE(build->states);
    LC_ARRAY_FREE(build->keys);
    LC_ARRAY_FREE(build->path);
    lc_frame_numbers_free(&build->numbers);
    lc_map_free(&build->children);
    lc_link_branches(&build->tree);
    return build->tree;
}

lc_tree lc_call_tree(const lc_selection *selection, lc_tree_shape shape) {
    return lc_call_tree_placing(selection, shape, NULL);
}

lc_tree lc_call_tree_placing(const lc_selection *selection, lc_tree_shape shape, uint32_t *placed) {
    builder build = start_building(selection, (lc_tree){0});
    /* The most that there can be, so that nothing is copied. What is never used is never touched. */
    LC_RESERVE(build.tree, (size_t)selection->node_count + REST);
    LC_RESERVE(build.states, (size_t)selection->node_count + REST);
    place_nodes(&build, shape, placed);
    return finish_building(&build, TOP);
}

lc_tree lc_roots_by_line(const lc_selection *selection) {
    builder build = start_building(selection, (lc_tree){0});
    place_on_roots(&build);
    return finish_building(&build, TOP);
}

/* By frame: whether it is shown, and the tree does not tell it from the root's. */
static bool *frames_of_root(const lc_selection *selection, lc_frame_id root) {
    const lc_profile *profile = selection->profile;
    bool *is_root = lc_alloc(profile->frames.count, sizeof *is_root);
    uint64_t key = lc_frame_key(profile, root, LC_BY_LINE);
    for (lc_frame_id id = 1; root && id < profile->frames.count; id++)
        is_root[id] = selection->marks[id].role == LC_ROLE_SHOWN && lc_frame_key(profile, id, LC_BY_LINE) == key;
    return is_root;
}

void lc_grow_root(lc_tree *tree, const lc_selection *selection, uint32_t root) {
    if (!tree->items[root].is_bare) return;
    tree->items[root].is_bare = false;
    builder build = start_building(selection, *tree);
    bool *is_root = frames_of_root(selection, tree->items[root].frame);
    if (root == REST) place_callees(&build, 0, root, is_root);
    for (uint32_t index = 1; root != REST && index < selection->node_count; index++) {
        if (!is_root[selection->nodes[index].frame]) continue;
        place_callees(&build, index, root, is_root);
        index = selection->nodes[index].end - 1;
    }
    free(is_root);
    *tree = finish_building(&build, tree->count);
}
