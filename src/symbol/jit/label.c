#include "symbol/jit/label.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

#define FILE_URL "file://"
#define NODE_LIBRARY "node:"

lc_string lc_intern_script(lc_profile *profile, lc_text script) {
    lc_buffer path = {0};
    bool is_url = script.length > strlen(FILE_URL) && lc_starts_with(script.text, FILE_URL);
    for (size_t i = is_url ? strlen(FILE_URL) : 0; i < script.length; i++) {
        const char *at = script.text + i;
        bool escaped = is_url && *at == '%' && i + 2 < script.length && isxdigit((unsigned char)at[1]) &&
                       isxdigit((unsigned char)at[2]);
        LC_PUSH(path, escaped ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        if (escaped) i += 2;
    }
    lc_string file = lc_profile_intern(profile, lc_buffer_text(&path));
    if (lc_starts_with(path.items, NODE_LIBRARY)) lc_profile_add_library_root(profile, NODE_LIBRARY "*");
    LC_ARRAY_FREE(path);
    return file;
}

bool lc_is_script_address(const char *script) {
    return script[0] == '/' || lc_starts_with(script, FILE_URL) || lc_starts_with(script, NODE_LIBRARY);
}

/* Takes ":123" off the end. */
static bool take_last_number(lc_text *text, uint32_t *number) {
    size_t length = text->length;
    while (length && isdigit((unsigned char)text->text[length - 1])) length--;
    if (!length || length == text->length || text->text[length - 1] != ':') return false;
    *number = (uint32_t)strtoul(text->text + length, NULL, 10);
    text->length = length - 1;
    return true;
}

/* A name may have spaces, as a getter's does, and so may a path. */
static const char *space_before_script(const char *text) {
    const char *space = strstr(text, " " FILE_URL);
    if (!space) space = strstr(text, " /");
    return space ? space : strrchr(text, ' ');
}

/* "JS:*work /path/app.js:12:3". The mark tells the tier that compiled it, and all tiers are one function. */
static bool read_v8_label(lc_profile *profile, const char *label, lc_function *function) {
    static const char *const kinds[] = {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    const char *name = NULL;
    for (size_t i = 0; i < LC_COUNT_OF(kinds); i++)
        if (lc_starts_with(label, kinds[i])) name = label + strlen(kinds[i]);
    if (!name) return false;
    name += strspn(name, "*~^+'");
    const char *space = space_before_script(name);
    if (!space) return false;
    lc_text script = {space + 1, strlen(space + 1)};
    if (take_last_number(&script, &function->line)) take_last_number(&script, &function->line);
    function->file = lc_intern_script(profile, script);
    function->name = space == name ? lc_profile_intern(profile, "(anonymous)")
                                   : lc_intern_bytes(&profile->strings, name, (size_t)(space - name));
    return true;
}

/* "py::Grid.step:/path/grid.py" */
static bool read_python_label(lc_profile *profile, const char *label, lc_function *function) {
    const char *name = lc_starts_with(label, "py::") ? label + strlen("py::") : "", *colon = strchr(name, ':');
    if (!colon) return false;
    function->name = lc_intern_bytes(&profile->strings, name, (size_t)(colon - name));
    function->file = lc_profile_intern(profile, colon + 1);
    return true;
}

lc_function lc_function_of_label(lc_profile *profile, const char *label) {
    lc_function function = {.module = lc_profile_intern(profile, "[jit]")};
    if (!read_v8_label(profile, label, &function) && !read_python_label(profile, label, &function))
        function.name = lc_profile_intern(profile, label);
    return function;
}
