#include "view/source/definitions.h"

#include <string.h>

#include "base/map.h"
#include "query/groups/group.h"
#include "query/runtimes.h"
#include "view/labels/function_starts.h"

typedef struct {
    uint32_t start_line;    /* or 0, where the profile does not say */
    uint32_t namesake;      /* one more than the row of the one before it with this name and file */
    uint32_t counted_until; /* the end of the last subtree that its total took in */
} tally;

typedef struct {
    const lc_selection *selection;
    lc_definitions functions;
    LC_ARRAY(tally) tallies; /* beside the functions */
    lc_map latest;           /* from a function's key to one more than its last row */
    uint32_t *rows;          /* by frame: one more than its function's row */
} census;

/* Inlined code may not say where its function starts. It then belongs to the nearest namesake above it. */
static uint32_t find_definition(const census *found, uint32_t row, uint32_t start_line, uint32_t line) {
    uint32_t best = 0;
    for (; row; row = found->tallies.items[row - 1].namesake) {
        uint32_t start = found->tallies.items[row - 1].start_line;
        if (start_line ? start != start_line : line && start > line) continue;
        if (!best || start > found->tallies.items[best - 1].start_line) best = row;
    }
    return best;
}

static void define(census *found, lc_frame_id id, uint32_t start_line) {
    const lc_profile *profile = found->selection->profile;
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    uint32_t *latest = lc_map_at(&found->latest, lc_frame_key(profile, id, LC_BY_FUNCTION));
    uint32_t row = find_definition(found, *latest, start_line, frame->line);
    if (!row) {
        LC_PUSH(found->tallies, (tally){.start_line = start_line, .namesake = *latest});
        LC_PUSH(found->functions,
                (lc_definition){function->name, function->file ? function->file : frame->file, start_line, 0});
        row = *latest = (uint32_t)found->tallies.count;
    }
    found->rows[id] = row;
    lc_definition *defined = &found->functions.items[row - 1];
    if (!found->tallies.items[row - 1].start_line && frame->file == defined->file && frame->line)
        defined->line = defined->line ? LC_MIN(defined->line, frame->line) : frame->line;
}

static void total_by_nodes(census *found) {
    const lc_selection *selection = found->selection;
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        uint32_t row = found->rows[node->frame];
        if (!row || index < found->tallies.items[row - 1].counted_until) continue;
        found->tallies.items[row - 1].counted_until = node->end;
        found->functions.items[row - 1].total += node->total;
    }
}

static void total_by_edges(census *found) {
    lc_groups groups = lc_group_by(found->selection, LC_BY_FUNCTION);
    for (size_t i = 0; i < groups.count; i++) {
        uint32_t row = found->rows[groups.items[i].frame];
        if (row) found->functions.items[row - 1].total = groups.items[i].total;
    }
    LC_ARRAY_FREE(groups);
}

lc_definitions lc_find_definitions(const lc_selection *selection, uint32_t **rows) {
    const lc_profile *profile = selection->profile;
    census found = {.selection = selection, .rows = lc_alloc(profile->frames.count, sizeof *found.rows)};
    LC_RESERVE(found.tallies, 1);
    LC_RESERVE(found.functions, 1);
    uint32_t *function_starts = lc_find_function_starts(profile);
    for (int headless = 0; headless < 2; headless++)
        for (lc_frame_id id = 1; id < profile->frames.count; id++)
            if (selection->marks[id].role == LC_ROLE_SHOWN && (function_starts[id] == 0) == headless)
                define(&found, id, function_starts[id]);
    free(function_starts);
    (selection->edges.count ? total_by_edges : total_by_nodes)(&found);
    lc_frame_id *users = lc_find_macro_users(profile);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (found.rows[id] && found.rows[users[id]]) found.rows[id] = found.rows[users[id]];
    free(users);
    LC_ARRAY_FREE(found.tallies);
    lc_map_free(&found.latest);
    *rows = found.rows;
    return found.functions;
}

static bool is_named(const lc_profile *profile, const lc_definition *function, const char *name) {
    return strcmp(lc_profile_text(profile, function->name), name) == 0;
}

bool lc_has_head(const lc_profile *profile, const lc_definition *function) {
    return !lc_is_top_level(lc_profile_text(profile, function->name)) && !is_named(profile, function, LC_MACRO_BODY);
}

static bool only_defines(const lc_profile *profile, const lc_definition *script, const lc_definition *method,
                         uint32_t line) {
    return method->line == line && method->total != 0 && lc_is_top_level(lc_profile_text(profile, script->name));
}

bool lc_encloses_rather(const lc_profile *profile, const lc_definition *function, const lc_definition *rival,
                        uint32_t line) {
    if (only_defines(profile, rival, function, line)) return true;
    return !only_defines(profile, function, rival, line) && function->total > rival->total;
}
