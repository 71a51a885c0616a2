#include "view/source/loop_totals.h"

#include <stdio.h>

#include "query/groups/group.h"

lc_loop_totals lc_total_loops(const lc_selection *selection) {
    lc_loop_totals totals = {0};
    if (!selection->profile->loops.count) return totals;
    lc_loop_nest nest = lc_nest_loops(selection->profile);
    lc_groups groups = lc_group_by(selection, LC_BY_LOOP);
    for (size_t i = 0; i < groups.count; i++) {
        const lc_nested_loop *loop = lc_loop_of_frame(&nest, selection->profile, groups.items[i].frame);
        if (loop && groups.items[i].total != 0)
            LC_PUSH(totals, (lc_loop_total){loop->header, loop->last, loop->lanes, groups.items[i].total});
    }
    LC_ARRAY_FREE(groups);
    LC_ARRAY_FREE(nest);
    return totals;
}

lc_figure lc_loop_figure(const lc_loop_total *loop) {
    lc_figure words = {{0}};
    if (loop->header)
        (void)snprintf(words.text, sizeof words.text, "loop%s%.20s", loop->lanes ? ", " : "",
                       lc_lanes_figure(loop->lanes).text);
    return words;
}
