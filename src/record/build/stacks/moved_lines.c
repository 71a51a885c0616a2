#include "record/build/stacks/moved_lines.h"

#include <string.h>

#include "query/runtimes.h"

enum { MOST_CALLERS = 64 };

void lc_moved_lines_add(lc_moved_lines *moved, lc_profile *profile, const lc_wire_moved_lines *record) {
    if (!record->count) return;
    lc_moved_definition definition = {.first = moved->pairs.count, .count = record->count};
    definition.function =
        lc_intern_bytes(&profile->strings, record->function, strnlen(record->function, sizeof record->function));
    definition.file = lc_intern_bytes(&profile->strings, record->file, strnlen(record->file, sizeof record->file));
    LC_PUSH(moved->definitions, definition);
    for (uint32_t i = 0; i < record->count; i++) LC_PUSH(moved->pairs, record->pairs[i]);
}

/* The last pair at or before a line, or NULL if the line is outside the definition. */
static const lc_line_pair *pair_for(const lc_moved_lines *moved, const lc_moved_definition *definition, uint32_t line) {
    const lc_line_pair *first = moved->pairs.items + definition->first, *pair = first + definition->count - 1;
    if (line < first->compiled || line > pair->compiled) return NULL;
    while (pair->compiled > line) pair--;
    return pair;
}

/* How many frames up the definition's function is, counting `function` itself as 0. A closure or a macro's code has a
   name of its own, and mostly runs under the function that it was written in. */
static unsigned distance_to(const lc_profile *profile, const lc_moved_definition *definition, lc_string function,
                            lc_stack_id caller) {
    if (function == definition->function) return 0;
    for (unsigned distance = 1; caller && distance < MOST_CALLERS; distance++) {
        lc_stack stack = profile->stacks.items[caller];
        if (profile->frames.items[stack.frame].file == definition->file &&
            lc_frame_function(profile, stack.frame)->name == definition->function)
            return distance;
        caller = stack.parent;
    }
    return MOST_CALLERS;
}

static const lc_moved_definition *definition_of(const lc_moved_lines *moved, const lc_profile *profile,
                                                lc_stack_id caller, lc_frame frame) {
    const lc_function *function = &profile->functions.items[frame.function];
    const lc_moved_definition *best = NULL;
    unsigned least = 0;
    for (size_t i = 0; i < moved->definitions.count; i++) {
        const lc_moved_definition *each = &moved->definitions.items[i];
        const lc_line_pair *pair = each->file == frame.file ? pair_for(moved, each, frame.line) : NULL;
        if (!pair) continue;
        /* The name counts most, then having a statement on that very line, then the function's own first line. */
        unsigned misfit = 4 * distance_to(profile, each, function->name, caller) + 2 * (pair->compiled != frame.line) +
                          (moved->pairs.items[each->first].compiled != function->line);
        if (best && misfit >= least) continue;
        best = each;
        least = misfit;
    }
    return best;
}

static uint32_t renumbered(const lc_moved_lines *moved, const lc_moved_definition *definition, uint32_t line) {
    const lc_line_pair *pair = pair_for(moved, definition, line);
    return pair ? pair->current + (line - pair->compiled) : line;
}

lc_frame_id lc_moved_lines_renumber(const lc_moved_lines *moved, lc_profile *profile, lc_stack_id caller,
                                    lc_frame_id id) {
    if (!moved->definitions.count) return id;
    lc_frame frame = profile->frames.items[id];
    lc_function function = profile->functions.items[frame.function];
    if (lc_is_top_level(lc_profile_text(profile, function.name))) return id;
    const lc_moved_definition *definition = definition_of(moved, profile, caller, frame);
    if (!definition) return id;
    frame.line = renumbered(moved, definition, frame.line);
    if (function.file == frame.file) function.line = renumbered(moved, definition, function.line);
    frame.function = lc_profile_add_function(profile, function);
    return lc_profile_add_frame(profile, frame);
}

void lc_moved_lines_free(lc_moved_lines *moved) {
    LC_ARRAY_FREE(moved->definitions);
    LC_ARRAY_FREE(moved->pairs);
}
