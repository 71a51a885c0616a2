#include "runtimes/julia/symbol/stacks.h"

#include <string.h>

#include "query/filter/mine.h"
#include "runtimes/julia/julia.h"

enum { NO = 1, YES };

void lc_julia_stacks_free(lc_julia_stacks *stacks) {
    lc_map_free(&stacks->is_mine);
    lc_map_free(&stacks->may_call_macro);
    lc_julia_lines_free(&stacks->lines);
}

static bool is_named(const lc_profile *profile, lc_frame_id frame, const char *name) {
    const lc_function *function = lc_frame_function(profile, frame);
    return !(function->flags & ~LC_FUNCTION_MODULE_KNOWN) && !strcmp(lc_profile_text(profile, function->name), name);
}

static bool is_mine(lc_julia_stacks *stacks, const lc_profile *profile, lc_frame_id frame) {
    uint32_t *answer = lc_map_at(&stacks->is_mine, frame);
    if (!*answer) *answer = lc_frame_is_mine(profile, frame) ? YES : NO;
    return *answer == YES;
}

/* Julia gives the file `none` to the program after -e, and also to code that was built while a program ran. The cost
   of such code belongs to the user's line that ran it. */
static bool has_false_position(lc_julia_stacks *stacks, const lc_profile *profile, lc_stack_id caller, lc_frame_id id) {
    lc_string file = profile->frames.items[id].file;
    const char *name = lc_profile_text(profile, file);
    if (stacks->precompiles) return !strcmp(name, "none") || !strcmp(name, "stdin");
    if (strcmp(name, "none") != 0) return false;
    bool is_statement = is_named(profile, id, LC_JULIA_TOP_LEVEL), is_under_mine = false;
    for (; caller; caller = profile->stacks.items[caller].parent) {
        lc_frame_id above = profile->stacks.items[caller].frame;
        if (profile->frames.items[above].file == file && !is_statement) return false;
        is_under_mine = is_under_mine || (lc_frame_function(profile, above)->language == LC_LANGUAGE_JULIA &&
                                          is_mine(stacks, profile, above));
    }
    return is_under_mine;
}

static lc_frame_id without_position(lc_profile *profile, lc_frame_id id) {
    lc_function function = *lc_frame_function(profile, id);
    function.file = 0;
    lc_frame frame = {lc_profile_add_function(profile, function), .flags = profile->frames.items[id].flags};
    return lc_profile_add_frame(profile, frame);
}

/* Within the same task, or 0. */
static lc_stack_id nearest_julia_caller(const lc_profile *profile, lc_stack_id stack) {
    for (; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame_id frame = profile->stacks.items[stack].frame;
        if (profile->frames.items[frame].flags & LC_FRAME_CONTINUES) return 0;
        if (lc_frame_function(profile, frame)->language == LC_LANGUAGE_JULIA) break;
    }
    return stack;
}

/* True where the source is not at hand. */
static bool may_call_macro(lc_julia_stacks *stacks, const lc_profile *profile, lc_frame_id id) {
    uint32_t *answer = lc_map_at(&stacks->may_call_macro, id);
    if (*answer) return *answer == YES;
    lc_frame frame = profile->frames.items[id];
    const lc_source *source = lc_profile_find_source(profile, frame.file);
    const char *line = source ? source->text : "@";
    for (uint32_t number = 1; source && *line && number < frame.line; number++) {
        line += strcspn(line, "\n");
        line += *line != '\0';
    }
    *answer = line[strcspn(line, "@\n")] == '@' ? YES : NO;
    return *answer == YES;
}

/* An eval knows its statement, and the code that it runs mostly knows the line better: the two make one frame, without
   the runtime between them. Where a macro has moved the code to another file, both stay, and this gives 0. */
static lc_stack_id push_statement(lc_julia_stacks *stacks, lc_profile *profile, lc_stack_id caller, lc_frame_id id,
                                  lc_frame_id next) {
    lc_stack_id nearest = nearest_julia_caller(profile, caller);
    lc_stack above = profile->stacks.items[nearest];
    lc_frame statement = profile->frames.items[above.frame], frame = profile->frames.items[id];
    if (!nearest || !is_named(profile, above.frame, LC_JULIA_TOP_LEVEL) || statement.file != frame.file) return 0;
    if (!lc_frame_function(profile, id)->module) frame.function = statement.function;
    /* Julia may join the line of a macro's own file to the name of this one. */
    if (!frame.line || (next && is_named(profile, next, LC_MACRO_BODY) && !may_call_macro(stacks, profile, id)))
        frame.line = statement.line;
    if (frame.line >= statement.line)
        return lc_julia_lines_push(&stacks->lines, profile, above.parent, lc_profile_add_frame(profile, frame));
    /* A line before the statement is in the body of a macro from the same file. */
    lc_function macro = profile->functions.items[frame.function];
    macro.name = lc_profile_intern(profile, LC_MACRO_BODY);
    frame.function = lc_profile_add_function(profile, macro);
    frame.flags |= LC_FRAME_INLINED;
    return lc_julia_lines_push(&stacks->lines, profile, nearest, lc_profile_add_frame(profile, frame));
}

lc_stack_id lc_julia_stacks_push(lc_julia_stacks *stacks, lc_profile *profile, lc_stack_id caller, lc_frame_id frame,
                                 lc_frame_id next) {
    if (lc_frame_function(profile, frame)->flags & LC_FUNCTION_COMPILED) {
        /* The compiler's entry calls inference for the same method, and both are hooked. */
        lc_stack_id nearest = nearest_julia_caller(profile, caller);
        bool repeats = nearest && profile->stacks.items[nearest].frame == frame;
        return repeats ? caller : lc_profile_add_stack(profile, caller, frame);
    }
    bool is_statement = is_named(profile, frame, LC_JULIA_TOP_LEVEL);
    lc_stack_id merged = is_statement ? push_statement(stacks, profile, caller, frame, next) : 0;
    if (merged) return merged;
    if (has_false_position(stacks, profile, caller, frame)) frame = without_position(profile, frame);
    return lc_julia_lines_push(&stacks->lines, profile, caller, frame);
}
