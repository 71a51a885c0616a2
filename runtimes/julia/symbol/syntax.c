#include "runtimes/julia/symbol/syntax.h"

#include <ctype.h>
#include <string.h>

#include "symbol/demangle/names.h"

/* What is open: a bracket, a string, or with mark 0 a block. */
typedef struct {
    char mark;
    bool is_triple, is_raw; /* of a string */
    uint32_t block;
} opening;

typedef struct {
    lc_julia_syntax syntax;
    const char *at;
    uint32_t line;
    LC_ARRAY(opening) open;
    bool follows_value; /* the last token ended an expression */
    lc_text last_word;
} scanner;

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_letter(text[length]) || (length && text[length] == '!' && text[length + 1] != '=')) length++;
    return length;
}

static bool is_word(lc_text word, const char *text) {
    return word.length == strlen(text) && !memcmp(word.text, text, word.length);
}

static void advance(scanner *in, size_t count) {
    for (; count && *in->at; count--) in->line += *in->at++ == '\n';
}

static char innermost_mark(const scanner *in) {
    if (!in->open.count) return '\0';
    return LC_LAST(in->open).mark;
}

static void skip_comment(scanner *in) {
    if (in->at[1] != '=') {
        advance(in, strcspn(in->at, "\n"));
        return;
    }
    size_t depth = 0;
    do {
        bool opens = lc_starts_with(in->at, "#="), closes = lc_starts_with(in->at, "=#");
        depth = depth + opens - closes;
        advance(in, opens || closes ? 2 : 1);
    } while (depth && *in->at);
}

static bool is_triple(const char *text) {
    return text[1] == text[0] && text[2] == text[0];
}

static void step_in_string(scanner *in) {
    opening string = LC_LAST(in->open);
    if (*in->at == string.mark && (!string.is_triple || is_triple(in->at))) {
        in->open.count--;
        in->follows_value = true;
        advance(in, string.is_triple ? 3 : 1);
    } else if (!string.is_raw && lc_starts_with(in->at, "$(")) {
        LC_PUSH(in->open, (opening){.mark = '('});
        in->follows_value = false;
        advance(in, 2);
    } else {
        advance(in, *in->at == '\\' ? 2 : 1);
    }
}

/* The length of a character such as '"' or '\'', or 1 if the quote is a transpose. */
static size_t quoted_length(const char *text, char before) {
    if (is_letter(before) || strchr(")]}.'", before) || !text[1]) return 1;
    size_t start = text[1] == '\\' && text[2] ? 3 : 2, length = start + strcspn(text + start, "'\n");
    return text[length] == '\'' ? length + 1 : 1;
}

/* After `function`, the last part of `Base.show`. */
static lc_text defined_name(const char *text) {
    text += strspn(text, " \t");
    while (text[word_length(text)] == '.') text += word_length(text) + 1;
    return (lc_text){text, word_length(text)};
}

static bool is_in_index(const scanner *in) {
    for (size_t i = in->open.count; i-- > 0 && in->open.items[i].mark;)
        if (in->open.items[i].mark == '[') return true;
    return false;
}

static bool opens_block(const scanner *in, lc_text word, lc_julia_block_kind *kind) {
    static const struct {
        const char *word;
        lc_julia_block_kind kind;
    } keywords[] = {
        {"for", LC_BLOCK_LOOP},    {"while", LC_BLOCK_LOOP},       {"function", LC_BLOCK_FUNCTION},
        {"macro", LC_BLOCK_MACRO}, {"struct", LC_BLOCK_STRUCT},    {"if", LC_BLOCK_OTHER},
        {"begin", LC_BLOCK_OTHER}, {"let", LC_BLOCK_OTHER},        {"do", LC_BLOCK_OTHER},
        {"try", LC_BLOCK_OTHER},   {"quote", LC_BLOCK_OTHER},      {"module", LC_BLOCK_OTHER},
        {"type", LC_BLOCK_OTHER},  {"baremodule", LC_BLOCK_OTHER},
    };
    bool is_generator = (is_word(word, "for") || is_word(word, "if")) && innermost_mark(in) && in->follows_value;
    if (is_generator || (is_word(word, "begin") && is_in_index(in))) return false;
    if (is_word(word, "type") && !is_word(in->last_word, "abstract") && !is_word(in->last_word, "primitive"))
        return false;
    for (size_t i = 0; i < LC_COUNT_OF(keywords); i++) {
        *kind = keywords[i].kind;
        if (is_word(word, keywords[i].word)) return true;
    }
    return false;
}

static bool only_closes(lc_text line) {
    const char *at = line.text;
    for (at += strspn(at, " \t\r;)"); is_word((lc_text){at, word_length(at)}, "end"); at += strspn(at, " \t\r;)"))
        at += strlen("end");
    return !*at || *at == '\n' || *at == '#';
}

static void scan_keyword(scanner *in, lc_text word) {
    lc_julia_block_kind kind;
    if (opens_block(in, word, &kind)) {
        LC_PUSH(in->open, (opening){.block = (uint32_t)in->syntax.blocks.count});
        LC_PUSH(in->syntax.blocks,
                (lc_julia_block){kind, defined_name(word.text + word.length), .first_line = in->line});
    } else if (is_word(word, "end") && in->open.count && !innermost_mark(in)) {
        lc_julia_block *block = &in->syntax.blocks.items[in->open.items[--in->open.count].block];
        block->last_line = in->line;
        block->ends_alone = only_closes(lc_julia_line(&in->syntax, in->line));
    } else if (is_word(word, "new")) {
        for (size_t i = 0; i < in->open.count; i++)
            if (!in->open.items[i].mark) in->syntax.blocks.items[in->open.items[i].block].calls_new = true;
    }
}

static void scan_word(scanner *in, char before) {
    lc_text word = {in->at, word_length(in->at)};
    if (before == '@')
        LC_PUSH(in->syntax.macro_calls, (lc_julia_macro_call){word, in->line});
    else if (before != '.' && before != ':') /* `range.end` and `:end` are no keywords */
        scan_keyword(in, word);
    in->follows_value = before != '@';
    in->last_word = word;
    advance(in, word.length);
}

static void scan_sign(scanner *in, char before) {
    char sign = *in->at;
    size_t length = 1;
    if (sign == '"' || sign == '`') {
        LC_PUSH(in->open, (opening){sign, is_triple(in->at), .is_raw = is_letter(before)});
        if (is_triple(in->at)) length = 3;
    } else if (sign == '\'') {
        length = quoted_length(in->at, before);
    } else if (strchr("([{", sign)) {
        LC_PUSH(in->open, (opening){.mark = sign});
    } else if (strchr(")]}", sign)) {
        /* A block that is still open here was misread, and the mistake goes no further. */
        while (in->open.count && !in->open.items[--in->open.count].mark) continue;
    }
    if (!isspace((unsigned char)sign)) in->follows_value = strchr(")]}'", sign) != NULL;
    advance(in, length);
}

lc_julia_syntax lc_julia_scan(const char *text) {
    scanner in = {.at = text, .line = 1};
    for (const char *line = text; *line; line += *line == '\n') {
        LC_PUSH(in.syntax.lines, (lc_text){line, strcspn(line, "\n")});
        line += LC_LAST(in.syntax.lines).length;
    }
    while (*in.at) {
        char before = '\n';
        if (in.at > text) before = in.at[-1];
        if (innermost_mark(&in) == '"' || innermost_mark(&in) == '`')
            step_in_string(&in);
        else if (*in.at == '#')
            skip_comment(&in);
        else if (is_letter(*in.at))
            scan_word(&in, before);
        else
            scan_sign(&in, before);
    }
    LC_ARRAY_FREE(in.open);
    return in.syntax;
}

void lc_julia_syntax_free(lc_julia_syntax *syntax) {
    LC_ARRAY_FREE(syntax->lines);
    LC_ARRAY_FREE(syntax->blocks);
    LC_ARRAY_FREE(syntax->macro_calls);
}

lc_text lc_julia_line(const lc_julia_syntax *syntax, uint32_t line) {
    return line && line <= syntax->lines.count ? syntax->lines.items[line - 1] : (lc_text){"", 0};
}

const lc_julia_block *lc_julia_block_at(const lc_julia_syntax *syntax, uint32_t line, lc_julia_block_kind kind) {
    for (size_t i = syntax->blocks.count; i-- > 0;) {
        const lc_julia_block *block = &syntax->blocks.items[i];
        if (block->kind == kind && block->first_line <= line && line <= block->last_line) return block;
    }
    return NULL;
}

bool lc_julia_line_has(lc_text line, lc_text word) {
    const char *end = line.text + line.length;
    for (const char *at = line.text; word.length && at < end && !lc_starts_with(at, "# ");) {
        size_t length = word_length(at);
        bool fits = length ? length == word.length : word.length <= (size_t)(end - at);
        if (fits && !memcmp(at, word.text, word.length)) return true;
        at += LC_MAX(length, (size_t)1);
    }
    return false;
}

bool lc_julia_line_calls(lc_text line, lc_text function) {
    static const char *const spellings[][2] = {
        {"getindex", "["}, {"setindex!", "["},   {"vect", "["},         {"vcat", "["},      {"hcat", "["},
        {"hvcat", "["},    {"collect", "["},     {"iterate", "for"},    {"iterate", "end"}, {"adjoint", "'"},
        {"string", "$"},   {"materialize", "."}, {"materialize!", "."},
    };
    for (size_t i = 0; i < LC_COUNT_OF(spellings); i++)
        if (is_word(function, spellings[i][0]) &&
            lc_julia_line_has(line, (lc_text){spellings[i][1], strlen(spellings[i][1])}))
            return true;
    return lc_julia_line_has(line, function);
}

static bool has_as_value(lc_text line, lc_text word) {
    for (const char *at = line.text; at < line.text + line.length; at += LC_MAX(word_length(at), (size_t)1))
        if (word_length(at) == word.length && !memcmp(at, word.text, word.length) && at[word.length] != '(')
            return true;
    return false;
}

bool lc_julia_line_calls_variable(const lc_julia_syntax *syntax, uint32_t line) {
    const lc_julia_block *function = lc_julia_block_at(syntax, line, LC_BLOCK_FUNCTION);
    lc_text text = lc_julia_line(syntax, line), header = function ? lc_julia_line(syntax, function->first_line) : text;
    bool is_field = false;
    for (const char *at = text.text; at < text.text + text.length;) {
        lc_text word = {at, word_length(at)};
        at += LC_MAX(word.length, (size_t)1);
        if (!word.length) continue;
        bool is_callee = *at == '(' && !isupper((unsigned char)*word.text);
        if (is_callee && (is_field || has_as_value(header, word))) return true;
        is_field = *at == '.' && islower((unsigned char)*word.text); /* and not in a module */
    }
    return false;
}

bool lc_julia_line_only_interpolates(lc_text line) {
    const char *at = line.text;
    while (is_letter(*at) || (*at && strchr(" \t=", *at))) at += LC_MAX(word_length(at), (size_t)1);
    if (*at++ != '$') return false;
    at = *at == '(' ? lc_skip_brackets(at) : at + word_length(at);
    at += strspn(at, " \t\r;");
    return !*at || *at == '\n' || *at == '#';
}
