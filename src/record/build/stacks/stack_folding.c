#include "record/build/stacks/stack_folding.h"

#include "query/filter/mine.h"

enum { NO = 1, YES };

/* What is kept once the tree has so many nodes. A node takes about 25 bytes here, and 60 more in a report. */
static const struct {
    size_t nodes;
    uint32_t repeats; /* of one frame; 0 keeps only the innermost line of the user's, and what that called */
    const char *note;
} stages[] = {
    {1 << 18, 8,
     "The program has very many distinct stacks, so later ones leave out the outer rounds of recursion. Every line's "
     "costs are unchanged."},
    {1 << 19, 1, NULL},
    {1 << 23, 0,
     "The program has over eight million distinct stacks, so later ones start at your innermost line. Every line's own "
     "cost is unchanged, but the totals of its callers are too low."},
};

static void set_left_out(lc_folding *folding, lc_stack_level *levels, size_t level, bool is_left_out) {
    if (levels[level].is_left_out != is_left_out) folding->first_change = level;
    levels[level].is_left_out = is_left_out;
}

static lc_folding leave_out_repeats(lc_stack_folder *folder, lc_stack_level *levels, size_t count, uint32_t most) {
    lc_folding folding = {count, false};
    for (size_t i = count; i-- > 1;)
        set_left_out(&folding, levels, i, ++*lc_map_at(&folder->repeats, levels[i].address) > most);
    for (size_t i = 1; i < count; i++) *lc_map_at(&folder->repeats, levels[i].address) = 0;
    return folding;
}

static bool is_mine(lc_stack_folder *folder, lc_address_space *space, uint64_t address) {
    uint32_t answer = lc_map_get(&folder->is_mine, address);
    if (answer) return answer == YES;
    lc_inline_stack location = lc_address_space_locate(space, address);
    bool found = false;
    for (uint32_t i = 0; i < location.count && !found; i++)
        found = lc_frame_is_mine(space->symbols->profile, location.frames[i]);
    *lc_map_at(&folder->is_mine, address) = found ? YES : NO;
    return found;
}

/* The line's callee tells the cause, as `malloc` does. */
static lc_folding leave_out_callers(lc_stack_folder *folder, lc_address_space *space, lc_stack_level *levels,
                                    size_t count) {
    size_t line = count - 1;
    while (line && !is_mine(folder, space, levels[line].address)) line--;
    lc_folding folding = {count, true};
    for (size_t i = count; i-- > 0;) set_left_out(&folding, levels, i, i != line && i != line + 1 && i != count - 1);
    return folding;
}

lc_folding lc_fold_stack(lc_stack_folder *folder, lc_address_space *space, lc_stack_level *levels, size_t count) {
    lc_profile *profile = space->symbols->profile;
    for (; folder->stage < LC_COUNT_OF(stages) && profile->stacks.count >= stages[folder->stage].nodes; folder->stage++)
        if (stages[folder->stage].note) lc_profile_add_note(profile, "%s", stages[folder->stage].note);
    if (!folder->stage || !count) return (lc_folding){count, false};
    uint32_t repeats = stages[folder->stage - 1].repeats;
    return repeats ? leave_out_repeats(folder, levels, count, repeats)
                   : leave_out_callers(folder, space, levels, count);
}

void lc_stack_folder_free(lc_stack_folder *folder) {
    lc_map_free(&folder->repeats);
    lc_map_free(&folder->is_mine);
}
