#include "runtimes/julia/symbol/line_corrections.h"

#include <string.h>

enum { DEEPEST_MACRO = 4 };

/* NULL if the profile has no such source. */
static const lc_julia_syntax *syntax_of(lc_julia_lines *lines, const lc_profile *profile, lc_string file) {
    const lc_source *source = lc_profile_find_source(profile, file);
    if (!source) return NULL;
    uint32_t *row = lc_map_at(&lines->syntax_rows, (uintptr_t)source->text);
    if (!*row) {
        LC_PUSH(lines->syntaxes, lc_julia_scan(source->text));
        *row = (uint32_t)lines->syntaxes.count;
    }
    return &lines->syntaxes.items[*row - 1];
}

static bool is_same(lc_text a, lc_text b) {
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

/* A closure in `solve` is written inside `solve`. */
static lc_text written_name(const lc_profile *profile, lc_function_id function) {
    const char *name = lc_profile_text(profile, profile->functions.items[function].name),
               *end = strstr(name, "::closure");
    return (lc_text){name, end ? (size_t)(end - name) : strlen(name)};
}

static uint32_t header_of_loop(const lc_julia_syntax *syntax, uint32_t line) {
    const lc_julia_block *loop = lc_julia_block_at(syntax, line, LC_BLOCK_LOOP);
    return loop && loop->last_line == line && loop->ends_alone ? loop->first_line : line;
}

static bool is_default_constructor(const lc_julia_syntax *syntax, uint32_t line, lc_text name) {
    const lc_julia_block *type = lc_julia_block_at(syntax, line, LC_BLOCK_STRUCT);
    return type && !type->calls_new && is_same(type->name, name);
}

/* A search for the lines of a function that call a macro, directly or through other macros. */
typedef struct {
    const lc_julia_syntax *syntax;
    lc_text function;
    lc_text callee; /* that the line must name, unless it is empty */
    uint32_t line;  /* the last that was found */
    bool is_ambiguous;
} call_search;

static bool is_in_function(const lc_julia_syntax *syntax, uint32_t line, lc_text name) {
    for (size_t i = 0; i < syntax->blocks.count && syntax->blocks.items[i].first_line <= line; i++) {
        const lc_julia_block *block = &syntax->blocks.items[i];
        if (line > block->last_line) continue;
        if (block->kind == LC_BLOCK_FUNCTION && is_same(block->name, name)) return true;
    }
    /* `name(x) = @macro x` has no block. */
    lc_text text = lc_julia_line(syntax, line);
    const char *equals = memchr(text.text, '=', text.length);
    return equals && lc_julia_line_has((lc_text){text.text, (size_t)(equals - text.text)}, name);
}

static void find_calls(call_search *search, lc_text macro, int depth) { // NOLINT(misc-no-recursion)
    const lc_julia_syntax *syntax = search->syntax;
    for (size_t i = 0; i < syntax->macro_calls.count; i++) {
        lc_julia_macro_call call = syntax->macro_calls.items[i];
        if (!is_same(call.name, macro)) continue;
        const lc_julia_block *outer = lc_julia_block_at(syntax, call.line, LC_BLOCK_MACRO);
        if (outer) {
            if (depth < DEEPEST_MACRO && !is_same(outer->name, macro)) find_calls(search, outer->name, depth + 1);
        } else if (is_in_function(syntax, call.line, search->function) &&
                   (!search->callee.length || lc_julia_line_calls(lc_julia_line(syntax, call.line), search->callee))) {
            search->is_ambiguous |= search->line && search->line != call.line;
            search->line = call.line;
        }
    }
}

static lc_frame_id add_macro_frame(lc_profile *profile, lc_frame frame) {
    lc_function macro = profile->functions.items[frame.function];
    macro.name = lc_profile_intern(profile, LC_MACRO_BODY);
    macro.signature = 0;
    frame.function = lc_profile_add_function(profile, macro);
    frame.flags = LC_FRAME_INLINED;
    return lc_profile_add_frame(profile, frame);
}

void lc_julia_doubt_line(lc_profile *profile, lc_string file, uint32_t line, const char *message) {
    lc_profile_add_finding(profile, (lc_finding){file, line, lc_profile_intern(profile, LC_UNSURE_LINE),
                                                 .message = lc_profile_intern(profile, message)});
}

static void doubt_line_of_macro(lc_profile *profile, lc_frame frame) {
    lc_julia_doubt_line(profile, frame.file, frame.line,
                        "This may be the cost of code that was passed to the macro. Julia does not say which of its "
                        "calls was running.");
}

static lc_julia_correction correct(const lc_julia_syntax *syntax, lc_profile *profile, lc_frame frame, lc_text callee) {
    lc_text name = written_name(profile, frame.function);
    frame.line = is_default_constructor(syntax, frame.line, name) ? 0 : header_of_loop(syntax, frame.line);
    const lc_julia_block *macro = lc_julia_block_at(syntax, frame.line, LC_BLOCK_MACRO);
    lc_julia_correction correction = {0};
    /* A frame named `@name` is the macro itself, while it runs. */
    if (macro && name.text[0] != '@') {
        lc_frame in_macro = frame;
        lc_text line = lc_julia_line(syntax, frame.line);
        /* On `total += $(esc(code))`, a callee that the line does not name came with the caller's code. */
        bool may_hold_callers_code = memchr(line.text, '$', line.length);
        if (lc_julia_line_only_interpolates(line) ||
            (may_hold_callers_code && callee.length && !lc_julia_line_calls(line, callee)))
            in_macro.line = 0;
        call_search search = {syntax, name, .callee = callee};
        find_calls(&search, macro->name, 1);
        correction.needs_callee = search.is_ambiguous;
        if (!strcmp(name.text, LC_MACRO_BODY)) {
            frame = in_macro;
        } else if (search.line && !search.is_ambiguous) {
            correction.macro = add_macro_frame(profile, in_macro);
            frame.line = search.line;
        } else if (!in_macro.line || (search.is_ambiguous && may_hold_callers_code)) {
            doubt_line_of_macro(profile, frame);
        }
    }
    correction.frame = lc_profile_add_frame(profile, frame);
    return correction;
}

/* `callee` may be 0. */
static lc_julia_correction correction_of(lc_julia_lines *lines, lc_profile *profile, lc_frame_id id,
                                         lc_function_id callee) {
    uint32_t row = lc_map_get(&lines->correction_rows, lc_pair(id, callee));
    if (row) return lines->corrections.items[row - 1];
    lc_frame frame = profile->frames.items[id];
    const lc_julia_syntax *syntax = syntax_of(lines, profile, frame.file);
    lc_julia_correction correction =
        syntax ? correct(syntax, profile, frame, written_name(profile, callee)) : (lc_julia_correction){.frame = id};
    LC_PUSH(lines->corrections, correction);
    *lc_map_at(&lines->correction_rows, lc_pair(id, callee)) = (uint32_t)lines->corrections.count;
    return correction;
}

static lc_stack_id push_corrected(lc_profile *profile, lc_stack_id caller, lc_julia_correction correction) {
    lc_stack_id stack = lc_profile_add_stack(profile, caller, correction.frame);
    return correction.macro ? lc_profile_add_stack(profile, stack, correction.macro) : stack;
}

/* Of `@timed solve(a)` and `@timed save(a)`, the one that is running is known once the callee is. */
static lc_stack_id place_caller(lc_julia_lines *lines, lc_profile *profile, lc_stack_id caller, lc_frame_id callee) {
    lc_stack above = profile->stacks.items[caller];
    uint32_t row = lc_map_get(&lines->correction_rows, lc_pair(above.frame, 0));
    if (!row || !lines->corrections.items[row - 1].needs_callee) return caller;
    lc_function_id function = profile->frames.items[callee].function;
    return push_corrected(profile, above.parent, correction_of(lines, profile, above.frame, function));
}

lc_stack_id lc_julia_lines_push(lc_julia_lines *lines, lc_profile *profile, lc_stack_id caller, lc_frame_id frame) {
    caller = place_caller(lines, profile, caller, frame);
    return push_corrected(profile, caller, correction_of(lines, profile, frame, 0));
}

void lc_julia_lines_free(lc_julia_lines *lines) {
    for (size_t i = 0; i < lines->syntaxes.count; i++) lc_julia_syntax_free(&lines->syntaxes.items[i]);
    LC_ARRAY_FREE(lines->syntaxes);
    LC_ARRAY_FREE(lines->corrections);
    lc_map_free(&lines->syntax_rows);
    lc_map_free(&lines->correction_rows);
}
