#include "view/labels/function_starts.h"

#include <string.h>

#include "query/runtimes.h"

enum { FRAMES_OF_A_MACRO = 16 };

static bool is_above(const lc_profile *profile, lc_frame_id upper, lc_frame_id lower) {
    const lc_frame *a = &profile->frames.items[upper], *b = &profile->frames.items[lower];
    return a->file == b->file && a->line <= b->line;
}

/* The body of a loop under @simd or @threads is called, through the macro's own code, by the function around it. */
lc_frame_id *lc_find_macro_users(const lc_profile *profile) {
    lc_frame_id *users = lc_alloc(profile->frames.count, sizeof *users);
    lc_string name = lc_strings_find(&profile->strings, LC_MACRO_BODY, strlen(LC_MACRO_BODY));
    const lc_stack *stacks = profile->stacks.items;
    for (lc_stack_id id = 1; name && id < profile->stacks.count; id++) {
        lc_frame_id body = stacks[id].frame, caller = stacks[stacks[id].parent].frame;
        if (lc_frame_function(profile, body)->name != name || is_above(profile, users[body], body)) continue;
        users[body] = users[caller] ? users[caller] : caller;
        lc_stack_id outer = stacks[id].parent;
        for (int steps = 0; outer && steps <= FRAMES_OF_A_MACRO; steps++, outer = stacks[outer].parent) {
            caller = stacks[outer].frame;
            if (profile->frames.items[caller].file != profile->frames.items[body].file || users[caller]) continue;
            if (is_above(profile, caller, body)) users[body] = caller;
            break;
        }
    }
    return users;
}

uint32_t *lc_find_function_starts(const lc_profile *profile) {
    uint32_t *function_starts = lc_alloc(profile->frames.count, sizeof *function_starts);
    lc_lines *texts = lc_alloc(profile->sources.count + 1, sizeof *texts);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        const lc_function *function = lc_frame_function(profile, id);
        function_starts[id] = function->line;
        const lc_runtime_rules *runtime = lc_runtime_of_language(function->language);
        if (function->line || !runtime || !runtime->find_function_start) continue;
        const lc_source *source = lc_profile_find_source(profile, frame->file);
        if (!source) continue;
        lc_lines *lines = &texts[source - profile->sources.items];
        if (!lines->items) *lines = lc_split_lines(source->text, source->length);
        if (!frame->line || frame->line > lines->count) continue;
        const char *name = lc_profile_text(profile, function->name);
        function_starts[id] = runtime->find_function_start(lines, frame->line, name);
    }
    for (size_t i = 0; i < profile->sources.count; i++) LC_ARRAY_FREE(texts[i]);
    free(texts);
    lc_frame_id *users = lc_find_macro_users(profile);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (!function_starts[id] && is_above(profile, users[id], id)) function_starts[id] = function_starts[users[id]];
    free(users);
    return function_starts;
}
