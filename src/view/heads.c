#include "view/heads.h"

#include <string.h>

#include "base/lines.h"

enum { LONGEST_METHOD = 500 };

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
    for (size_t length; !lc_starts_with(at, name) && at[length = strcspn(at, ".( \n")] == '.';) at += length + 1;
    if (!take(&at, name) || (*at != '(' && *at != '{')) return false;
    for (int depth = 0; !is_long && at < end; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth && *at == '=') return at[-1] == ' ' && at[1] != '=' && at[1] != '>';
    }
    return is_long;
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
        if (frame->line > lines->count) continue;
        for (uint32_t line = frame->line; line && !heads[id] && frame->line - line < LONGEST_METHOD; line--)
            if (defines(lines->items[line - 1], lc_profile_text(profile, function->name))) heads[id] = line;
    }
    for (size_t i = 0; i < profile->sources.count; i++) LC_ARRAY_FREE(texts[i]);
    free(texts);
    return heads;
}
