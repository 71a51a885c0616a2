#include "runtimes/julia/symbol/names.h"

#include <ctype.h>
#include <string.h>

#include "runtimes/julia/julia.h"

#define DIGITS "0123456789"

/* Lowering makes `#2` or `#solve##0` of a closure, `#solve#1` of the body of a method with keywords, and
   `##core#235` of a generated symbol. */
static void from_lowered_name(lc_name *name, const char *text) {
    const char *word = text + strspn(text, "#" DIGITS);
    size_t length = strcspn(word, "#");
    if (length) lc_name_add_part(name, word, length);
    if (length && !lc_starts_with(word + length, "##")) return;
    lc_name_add_part(name, "closure", strlen("closure"));
    /* Its number is all that tells it from the others in its file. */
    lc_buffer_add_text(&name->signature, length ? word + length + 1 : text);
}

void lc_name_from_julia(lc_name *name, const char *text) {
    lc_name_reset(name, LC_LANGUAGE_JULIA);
    char *bare = lc_format("%.*s", (int)strlen(text) - lc_ends_with(text, ";"), text);
    if (*bare == '#')
        from_lowered_name(name, bare);
    else
        lc_buffer_add_text(&name->name, bare);
    free(bare);
}

/* In an image's symbols, a character that a linker might refuse is spelled out before a dot. */
static void unescape_last(lc_buffer *text, size_t start) {
    static const struct {
        char word[4], character;
    } escapes[] = {
        {"NOT", '!'}, {"DQT", '"'},  {"YY", '#'},  {"REM", '%'}, {"AND", '&'}, {"SQT", '\''},
        {"LPR", '('}, {"RPR", ')'},  {"MUL", '*'}, {"SUM", '+'}, {"SUB", '-'}, {"DOT", '.'},
        {"DIV", '/'}, {"COL", ':'},  {"LT", '<'},  {"EQ", '='},  {"GT", '>'},  {"QQ", '?'},
        {"AT", '@'},  {"RDV", '\\'}, {"LBR", '['}, {"RBR", ']'}, {"POW", '^'}, {"TIC", '`'},
        {"LCR", '{'}, {"OR", '|'},   {"RCR", '}'}, {"TLD", '~'}, {"20", ' '},
    };
    char character = '.';
    for (size_t i = 0; i < LC_COUNT_OF(escapes); i++) {
        if (!lc_ends_with(lc_buffer_text(text) + start, escapes[i].word)) continue;
        text->count -= strlen(escapes[i].word);
        character = escapes[i].character;
        break;
    }
    LC_PUSH(*text, character);
}

static bool starts_with_any(const char *symbol, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (lc_starts_with(symbol, prefixes[i])) return true;
    return false;
}

bool lc_julia_name_in_symbol(const char *symbol, lc_buffer *text) {
    static const char *const prefixes[] = {"julia_", "japi1_", "japi3_"};
    if (!starts_with_any(symbol, prefixes, LC_COUNT_OF(prefixes))) return false;
    const char *start = strchr(symbol, '_') + 1, *end = strrchr(symbol, '_');
    if (end <= start || !isdigit((unsigned char)end[1])) return false;
    size_t first = text->count;
    for (const char *at = start; at < end; at++) {
        if (*at == '.')
            unescape_last(text, first);
        else
            LC_PUSH(*text, *at);
    }
    return true;
}

bool lc_is_julia_glue(const char *symbol) {
    static const char *const prefixes[] = {"jfptr", "tojlinvoke", "jlplt_", "jlcapi_", "jsysw_", "j_", "j1_"};
    return starts_with_any(symbol, prefixes, LC_COUNT_OF(prefixes)) || lc_ends_with(symbol, ".autoinit_trampoline");
}
