#include "view/flame/chains.h"

static bool is_library(const lc_selection *selection, const lc_branch *branch) {
    return branch->frame && !selection->marks[branch->frame].mine;
}

/* The method that is being compiled is news, so it starts a box. */
static bool continues(const lc_selection *selection, const lc_branch *caller, const lc_branch *callee) {
    return callee->total.samples == caller->total.samples && is_library(selection, caller) &&
           is_library(selection, callee) &&
           !(lc_frame_function(selection->profile, callee->frame)->flags & LC_FUNCTION_COMPILED);
}

uint32_t *lc_fold_chains(const lc_selection *selection, lc_tree *tree, uint32_t *placed) {
    lc_branch *branches = tree->items;
    uint32_t *lasts = lc_alloc(tree->count, sizeof *lasts), *firsts = lc_alloc(tree->count, sizeof *firsts);
    for (uint32_t id = 1; id < tree->count; id++) {
        lc_branch *branch = &branches[id];
        uint32_t above = firsts[branch->parent];
        lasts[id] = firsts[id] = id;
        if (!selection->only_mine || !continues(selection, &branches[above], branch)) {
            branch->parent = above;
            continue;
        }
        firsts[id] = above;
        lasts[above] = id;
        branches[above].first_child = branch->first_child;
        branches[above].self = branch->self;
        branch->self = 0;
    }
    for (uint32_t node = 0; placed && node < selection->node_count; node++) placed[node] = firsts[placed[node]];
    free(firsts);
    return lasts;
}
