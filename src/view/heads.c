#include "view/heads.h"

#include <string.h>

#include "base/lines.h"

enum { LONGEST_METHOD = 500, FRAMES_OF_A_MACRO = 16 };

static bool take(const char **at, const char *word) {
    bool found = lc_starts_with(*at, word);
    if (found) *at += strlen(word);
    return found;
}

/* `function name(` or `name(…) = `, perhaps after macros and a module. */
static bool defines(lc_text line, const char *name) {
    if (!line.length) return false;
    const char *at = line.text + strspn(line.text, " \t"), *end = line.text + line.length;
    while (take(&at, "@") || take(&at, "Base.@")) {
        at += strcspn(at, " \n");
        at += strspn(at, " ");
    }
    bool is_long = take(&at, "function ");
    if (take(&at, "(")) { /* an object that is called goes by its type */
        at += strcspn(at, ":)\n");
        if (!is_long || !take(&at, "::") || !take(&at, name)) return false;
        return *at == ')' || *at == '{';
    }
    for (size_t length; !lc_starts_with(at, name) && at[length = strcspn(at, ".( \n")] == '.';) at += length + 1;
    if (!take(&at, name) || (*at != '(' && *at != '{')) return false;
    for (int depth = 0; !is_long && at < end; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth && *at == '=') return at[-1] == ' ' && at[1] != '=' && at[1] != '>';
    }
    return is_long;
}

static bool has(lc_text line, const char *words) {
    for (size_t at = 0, length = strlen(words); at + length <= line.length; at++)
        if (memcmp(line.text + at, words, length) == 0) return true;
    return false;
}

static size_t indentation(lc_text line) {
    return line.length ? strspn(line.text, " \t") : SIZE_MAX;
}

/* All are called `closure`. One that has lines of its own is a block, which starts further left. */
static uint32_t closure_head(const lc_lines *lines, uint32_t number) {
    lc_text own = lines->items[number - 1];
    if (has(own, "->") || has(own, ") do")) return number;
    size_t depth = indentation(own);
    for (uint32_t line = number - 1; line && depth && number - line < LONGEST_METHOD; line--) {
        lc_text text = lines->items[line - 1];
        if (indentation(text) >= depth) continue;
        depth = indentation(text);
        if (has(text, "->") || has(text, ") do")) return line;
    }
    return number;
}

static uint32_t method_head(const lc_lines *lines, uint32_t number, const char *name) {
    for (uint32_t line = number; line && number - line < LONGEST_METHOD; line--)
        if (defines(lines->items[line - 1], name)) return line;
    return 0;
}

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

uint32_t *lc_find_heads(const lc_profile *profile) {
    uint32_t *heads = lc_alloc(profile->frames.count, sizeof *heads);
    lc_lines *texts = lc_alloc(profile->sources.count + 1, sizeof *texts);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        const lc_function *function = lc_frame_function(profile, id);
        heads[id] = function->line;
        if (function->line || function->language != LC_LANGUAGE_JULIA) continue;
        const lc_source *source = lc_profile_find_source(profile, frame->file);
        if (!source) continue;
        lc_lines *lines = &texts[source - profile->sources.items];
        if (!lines->items) *lines = lc_split_lines(source->text, source->length);
        if (!frame->line || frame->line > lines->count) continue;
        const char *name = lc_profile_text(profile, function->name);
        heads[id] =
            strcmp(name, "closure") == 0 ? closure_head(lines, frame->line) : method_head(lines, frame->line, name);
    }
    for (size_t i = 0; i < profile->sources.count; i++) LC_ARRAY_FREE(texts[i]);
    free(texts);
    lc_frame_id *users = lc_find_macro_users(profile);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (!heads[id] && is_above(profile, users[id], id)) heads[id] = heads[users[id]];
    free(users);
    return heads;
}
