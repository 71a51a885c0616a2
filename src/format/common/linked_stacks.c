#include "format/common/linked_stacks.h"

void lc_resolve_links(lc_profile *profile, lc_linked_frame *links, size_t count) {
    uint32_t *reached_from = lc_alloc(count, sizeof *reached_from);
    LC_ARRAY(uint32_t) pending = {0};
    bool acyclic = true;
    for (uint32_t first = 1; first < count; first++) {
        uint32_t at = first;
        for (; at && !reached_from[at]; at = links[at].caller) {
            reached_from[at] = first;
            LC_PUSH(pending, at);
        }
        acyclic &= reached_from[at] != first;
        while (pending.count) {
            lc_linked_frame *link = &links[pending.items[--pending.count]];
            lc_stack_id above = links[link->caller].stack;
            link->stack = link->frame ? lc_profile_add_stack(profile, above, link->frame) : above;
        }
    }
    LC_ARRAY_FREE(pending);
    free(reached_from);
    if (!acyclic) lc_import_damage(profile, "Frames of the file are their own callers, so stacks are cut.");
}

bool lc_check_stack_depth(const lc_profile *profile, lc_error *error) {
    if (profile->stacks.count <= LC_DEEPEST_IMPORT) return true;
    uint32_t *depths = lc_alloc(profile->stacks.count, sizeof *depths), deepest = 0;
    for (size_t id = 1; id < profile->stacks.count; id++) {
        depths[id] = depths[profile->stacks.items[id].parent] + 1;
        deepest = LC_MAX(deepest, depths[id]);
    }
    free(depths);
    return deepest <= LC_DEEPEST_IMPORT || lc_fail(error, "a stack has more than %d frames", LC_DEEPEST_IMPORT);
}
