#include "runtimes/julia/rules/function_start.h"

#include <string.h>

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
static uint32_t closure_start(const lc_lines *lines, uint32_t number) {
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

static uint32_t method_start(const lc_lines *lines, uint32_t number, const char *name) {
    for (uint32_t line = number; line && number - line < LONGEST_METHOD; line--)
        if (defines(lines->items[line - 1], name)) return line;
    return 0;
}

uint32_t lc_julia_function_start(const lc_lines *source, uint32_t line, const char *function) {
    return strcmp(function, "closure") == 0 ? closure_start(source, line) : method_start(source, line, function);
}
