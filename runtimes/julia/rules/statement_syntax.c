#include "runtimes/julia/rules/statement_syntax.h"

#include <ctype.h>
#include <string.h>

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const char *code, const char *word) {
    for (const char *at = code; (at = strstr(at, word)); at++)
        if ((at == code || !is_in_name(at[-1])) && !is_in_name(at[strlen(word)])) return true;
    return false;
}

static bool opens_block(const char *code) {
    if (has_word(code, "function") && !lc_ends_with(code, ")")) return false; /* its arguments go on */
    return has_word(code, "do") || has_word(code, "function") || has_word(code, "let") || has_word(code, "try") ||
           lc_ends_with(code, "begin");
}

const lc_statement_syntax lc_julia_statement_syntax = {
    .line_comment = "#",
    .comment_open = "#=",
    .comment_close = "=#",
    .quotes = (const char *const[]){"\"\"\"", "\"", NULL},
    .opens_block = opens_block,
};
