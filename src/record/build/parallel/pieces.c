#include "record/build/parallel/pieces.h"

#include "runtimes/record.h"

static lc_sharing sharing_at(lc_region_pieces *pieces, const lc_profile *profile, lc_frame_id id) {
    uint32_t *row = lc_map_at(&pieces->sharings_by_frame, id + 1);
    if (*row) return pieces->sharings.items[*row - 1];
    lc_frame frame = profile->frames.items[id];
    lc_stripped_source source = lc_stripped_source_of(&pieces->sources, profile, frame);
    lc_sharing found = {0};
    LC_FOR_RUNTIMES_WITH (runtime, lc_recorder_of, threading)
        if (!found.for_uneven && !found.is_serial)
            found = lc_recorder_of[runtime]->threading->sharing_at(&source, frame.line);
    LC_PUSH(pieces->sharings, found);
    *row = (uint32_t)pieces->sharings.count;
    return found;
}

static uint32_t row_of(lc_region_pieces *pieces, lc_region_piece piece) {
    uint32_t *row = lc_map_at(&pieces->rows, lc_pair(piece.region, piece.sharing.line));
    if (!*row) {
        *row = (uint32_t)pieces->all.count;
        LC_PUSH(pieces->all, piece);
    }
    return *row;
}

uint32_t lc_rest_of_region(lc_region_pieces *pieces, const lc_roles *roles, const lc_profile *profile,
                           uint32_t region) {
    lc_region of = roles->regions.items[region];
    const char *cure = of.rule && !of.rule->is_library_work ? sharing_at(pieces, profile, of.line).for_uneven : NULL;
    return row_of(pieces, (lc_region_piece){region, profile->frames.items[of.line].file, {.for_uneven = cure}});
}

static uint32_t piece_of(lc_region_pieces *pieces, const lc_roles *roles, const lc_profile *profile, lc_stack_id id) {
    lc_stack stack = profile->stacks.items[id];
    lc_stack_role role = roles->of.items[id];
    if (!role.region) return 0;
    uint32_t outer = roles->of.items[stack.parent].region == role.region
                         ? pieces->of.items[stack.parent]
                         : lc_rest_of_region(pieces, roles, profile, role.region);
    if (role.line != stack.frame || !role.in_body || role.is_nested) return outer;
    lc_frame frame = profile->frames.items[stack.frame];
    uint32_t region = pieces->all.items[outer].region;
    /* The stack does not say who gave this thread its work, but the source may. */
    if (!roles->regions.items[region].line && !roles->regions.items[region].rule) {
        uint32_t opener = sharing_at(pieces, profile, stack.frame).opener;
        region = opener ? lc_fork_join_at(roles, (lc_frame){.file = frame.file, .line = opener}) : 0;
        if (region) outer = lc_rest_of_region(pieces, roles, profile, region);
    }
    const lc_fork_join_rule *rule = roles->regions.items[region].rule;
    if (!rule || rule->is_library_work) return outer;
    lc_sharing sharing = sharing_at(pieces, profile, stack.frame);
    if (sharing.line) return row_of(pieces, (lc_region_piece){region, frame.file, sharing});
    if (!sharing.may_overlap) return outer;
    /* Tasks are even or uneven only all together, wherever they were made. */
    uint32_t rest = lc_rest_of_region(pieces, roles, profile, region);
    pieces->all.items[rest].sharing = sharing;
    return rest;
}

void lc_region_pieces_update(lc_region_pieces *pieces, const lc_roles *roles, const lc_profile *profile) {
    size_t first = LC_MAX(pieces->of.count, (size_t)1);
    LC_EXTEND(pieces->all, 1);
    LC_EXTEND(pieces->of, roles->of.count);
    for (size_t id = first; id < roles->of.count; id++)
        pieces->of.items[id] = piece_of(pieces, roles, profile, (lc_stack_id)id);
}

void lc_region_pieces_free(lc_region_pieces *pieces) {
    LC_ARRAY_FREE(pieces->of);
    LC_ARRAY_FREE(pieces->all);
    LC_ARRAY_FREE(pieces->sharings);
    lc_map_free(&pieces->rows);
    lc_map_free(&pieces->sharings_by_frame);
    lc_stripped_sources_free(&pieces->sources);
}
