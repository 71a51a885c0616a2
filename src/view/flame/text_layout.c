#include "view/flame/text_layout.h"

#include <math.h>

static lc_flame_box box_for(const lc_tree *tree, uint32_t branch, uint32_t depth, int start, int width) {
    lc_cause ranked[LC_CAUSE_COUNT];
    lc_causes causes = lc_branch_causes(tree, branch);
    bool has_cause = lc_rank_causes(&causes, 0.5, ranked);
    return (lc_flame_box){branch, branch, depth, start, width, has_cause ? ranked[0] : LC_CAUSE_NONE};
}

static bool is_library(const lc_selection *selection, const lc_branch *branch) {
    return branch->frame && !selection->marks[branch->frame].mine;
}

/* By branch: the cost that its width stands for. Memory that was given back takes room as well, or a child could be
   wider than its parent. The caller frees the array. */
static double *measure_extents(const lc_tree *tree) {
    double *extents = lc_alloc(tree->count, sizeof *extents), *given_back = lc_alloc(tree->count, sizeof *given_back);
    for (size_t id = tree->count; id-- > 0;) {
        given_back[id] += fmax(-tree->items[id].self, 0);
        extents[id] = tree->items[id].total.value + 2 * given_back[id];
        if (id) given_back[tree->items[id].parent] += given_back[id];
    }
    free(given_back);
    return extents;
}

/* `slack` is the cost that is too small to see. */
static uint32_t end_of_chain(const lc_selection *selection, const lc_branch *branches, const double *extents,
                             uint32_t first, double slack) {
    uint32_t last = first;
    while (selection->only_mine && is_library(selection, &branches[last])) {
        uint32_t child = branches[last].first_child;
        if (!is_library(selection, &branches[child]) || extents[first] - extents[child] > slack) break;
        last = child;
    }
    return last;
}

lc_flame lc_lay_out_flame(const lc_selection *selection, const lc_tree *tree, uint32_t root, int width) {
    lc_flame flame = {0};
    LC_PUSH(flame, box_for(tree, root, 0, 0, width));
    double *extents = measure_extents(tree), whole = extents[root];
    for (size_t i = 0; i < flame.count && whole > 0; i++) {
        if (i)
            flame.items[i].last =
                end_of_chain(selection, tree->items, extents, flame.items[i].branch, whole / width / 2);
        lc_flame_box parent = flame.items[i];
        int start = parent.start, end = parent.start + parent.width;
        double before = 0;
        for (uint32_t child = tree->items[parent.last].first_child; child && start < end;
             child = tree->items[child].next_sibling) {
            double columns = extents[child] / whole * width;
            if (columns < 0.5) continue;
            /* Rounding the edges, and not the widths, keeps errors from adding up. */
            before = fmin(before + columns, parent.width);
            int stop = LC_MIN(LC_MAX(parent.start + (int)lround(before), start + 1), end);
            LC_PUSH(flame, box_for(tree, child, parent.depth + 1, start, stop - start));
            start = stop;
        }
    }
    free(extents);
    return flame;
}
