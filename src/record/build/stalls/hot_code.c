#include "record/build/stalls/hot_code.h"

#include "query/filter/mine.h"

enum { IS_LIBRARY = 1, IS_OWN };

void lc_hot_code_free(lc_hot_code *hot) {
    for (size_t i = 0; i < hot->functions.count; i++) {
        lc_hot_function *function = hot->functions.items[i];
        lc_function_evidence_free(&function->evidence);
        free(function->loops);
        lc_map_free(&function->listed);
        free(function);
    }
    LC_ARRAY_FREE(hot->functions);
    LC_ARRAY_FREE(hot->spots);
    LC_ARRAY_FREE(hot->source_loops);
    LC_ARRAY_FREE(hot->ownership);
    lc_map_free(&hot->function_by_graph);
    lc_map_free(&hot->spot_by_place);
    lc_map_free(&hot->source_loop_by_line);
    lc_map_free(&hot->reported);
}

lc_hot_function *lc_hot_function_of(lc_hot_code *hot, lc_flow_graph *graph) {
    uint32_t *entry = lc_map_at(&hot->function_by_graph, (uintptr_t)graph);
    if (!*entry) {
        lc_hot_function *added = lc_alloc(1, sizeof *added);
        added->evidence.graph = graph;
        LC_PUSH(hot->functions, added);
        *entry = (uint32_t)hot->functions.count;
    }
    return hot->functions.items[*entry - 1];
}

lc_hot_spot *lc_hot_spot_of(lc_hot_code *hot, lc_hot_function *function, uint32_t offset, lc_location_id location,
                            lc_frame_id line) {
    uint32_t *entry = lc_map_at(&hot->spot_by_place, lc_pair(line, location));
    if (!*entry) {
        LC_PUSH(hot->spots, (lc_hot_spot){function, offset, .line = line});
        *entry = (uint32_t)hot->spots.count;
    }
    return &hot->spots.items[*entry - 1];
}

const lc_loop_forest *lc_loops_of_function(lc_hot_function *function) {
    if (!function->loops) {
        function->evidence = lc_function_evidence_new(function->evidence.graph);
        function->loops = lc_alloc(function->evidence.forest->loops.count, sizeof *function->loops);
    }
    return function->evidence.forest;
}

bool lc_is_own_line(lc_hot_code *hot, lc_frame_id frame) {
    LC_EXTEND(hot->ownership, (size_t)frame + 1);
    uint8_t *known = &hot->ownership.items[frame];
    if (!*known)
        *known = hot->profile->frames.items[frame].line && lc_frame_is_mine(hot->profile, frame) ? IS_OWN : IS_LIBRARY;
    return *known == IS_OWN;
}

lc_frame_id lc_own_line_of(lc_hot_code *hot, lc_stack_id stack, lc_stack_id above) {
    for (; stack > above; stack = hot->profile->stacks.items[stack].parent)
        if (lc_is_own_line(hot, hot->profile->stacks.items[stack].frame))
            return hot->profile->stacks.items[stack].frame;
    return 0;
}
