#include "record/build/stacks/load_syntax.h"

#include <ctype.h>
#include <string.h>

enum { FURTHEST_OPERAND = 16, FURTHEST_LINK = 60 };

/* A piece of a line. */
typedef struct {
    const char *start, *end;
} span;

static bool is_letter(char c) {
    return isalpha((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static span code_at(const char *start) {
    return (span){start, start + strcspn(start, "\n")};
}

/* NULL after the last. */
static const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

static const char *start_of_line(const char *source, uint32_t line) {
    while (source && line-- > 1) source = next_line(source);
    return source;
}

/* Takes the next word off the front of `rest`. False if there is none. A product such as `2x` has the word `x`. */
static bool take_word(span *rest, span *word) {
    while (rest->start < rest->end && !is_letter(*rest->start)) rest->start++;
    word->start = rest->start;
    while (rest->start < rest->end && lc_is_in_word(*rest->start)) rest->start++;
    word->end = rest->start;
    return word->end > word->start;
}

static bool is_same(span a, span b) {
    return a.end - a.start == b.end - b.start && !memcmp(a.start, b.start, (size_t)(a.end - a.start));
}

static bool has_word(span code, span wanted) {
    for (span word; take_word(&code, &word);)
        if (is_same(word, wanted)) return true;
    return false;
}

static bool is_keyword(span word) {
    static const char keywords[] = "if IF while switch return";
    return has_word((span){keywords, keywords + strlen(keywords)}, word);
}

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && isspace((unsigned char)*at)) at++;
    return at;
}

/* Counts indexing, fields and dereferences. A call may read memory too, and is how Fortran indexes. */
static size_t count_accesses(span code, lc_language language) {
    size_t count = 0;
    char before = '=';
    for (const char *at = code.start; at < code.end; at++) {
        bool is_field =
            (*at == '.' && language != LC_LANGUAGE_FORTRAN) || (*at == '%' && language == LC_LANGUAGE_FORTRAN);
        count += *at == '[' || (*at == '-' && at[1] == '>') || (is_field && is_letter(at[1])) ||
                 (*at == '*' && language != LC_LANGUAGE_FORTRAN && is_one_of(before, "=(,+-*/<>&|^!?:;{"));
        if (!isspace((unsigned char)*at)) before = *at;
    }
    for (span word; take_word(&code, &word);) count += *skip_spaces(word.end, code.end) == '(' && !is_keyword(word);
    return count;
}

static bool is_assignment(const char *at) {
    return *at == '=' && at[1] != '=' && at[1] != '>';
}

/* What a line reads: all of it, but for the one place that it plainly assigns to, as in `b[i] = x`. */
static span operands_of(span code, lc_language language) {
    const char *sign = memchr(code.start, '=', (size_t)(code.end - code.start));
    if (!sign || sign == code.start || !is_assignment(sign) || is_one_of(sign[-1], "+-*/%&|^<>!")) return code;
    return count_accesses((span){code.start, sign}, language) <= 1 ? (span){sign + 1, code.end} : code;
}

/* The value of the last plain assignment to a variable in the code, or an empty span. It may have a type after it. */
static span value_assigned(span code, span variable) {
    span value = {0}, rest = code;
    for (span word; take_word(&rest, &word);) {
        if (!is_same(word, variable) || (word.start > code.start && is_one_of(word.start[-1], ".>%"))) continue;
        const char *sign = skip_spaces(word.end, code.end);
        if (*sign == ':')
            while (sign < code.end && (lc_is_in_word(*sign) || is_one_of(*sign, ": "))) sign++;
        if (sign >= code.end || !is_assignment(sign)) continue;
        const char *end = memchr(sign, ';', (size_t)(code.end - sign));
        value = (span){sign + 1, end ? end : code.end};
    }
    return value;
}

/* As in `for (auto &item : items)`. */
static bool binds_reference(span code, span variable) {
    char before = 0;
    for (span rest = code, word; take_word(&rest, &word);) {
        for (const char *at = word.start; at > code.start && (before = *--at) == ' ';) continue;
        if (before == '&' && is_same(word, variable) && *skip_spaces(word.end, code.end) == ':') return true;
    }
    return false;
}

/* The last line before `at` that assigns the variable, if it reads memory for that; or 0. */
static uint32_t line_that_loads(lc_source_line at, span variable) {
    uint32_t line = at.line > FURTHEST_OPERAND ? at.line - FURTHEST_OPERAND : 1, found = 0;
    if (at.function_line <= at.line) line = LC_MAX(line, at.function_line);
    for (const char *text = start_of_line(at.source, line); text && line < at.line; text = next_line(text), line++) {
        span code = code_at(text), value = value_assigned(code, variable);
        if (value.start) found = count_accesses(value, at.language) ? line : 0;
        if (binds_reference(code, variable)) found = line;
    }
    return found;
}

uint32_t lc_line_that_loads_operand(lc_source_line at, uint32_t address_line) {
    const char *text = start_of_line(at.source, at.line);
    if (!text) return 0;
    span operands = operands_of(code_at(text), at.language);
    if (count_accesses(operands, at.language)) return 0;
    uint32_t found = 0;
    bool is_ambiguous = false;
    for (span word; take_word(&operands, &word);) {
        uint32_t line = line_that_loads(at, word);
        if (!line) continue;
        if (line == address_line) return line;
        is_ambiguous |= found && found != line;
        found = line;
    }
    return is_ambiguous ? 0 : found ? found : address_line;
}

uint32_t lc_line_that_follows_link(lc_source_line at) {
    const char *text = start_of_line(at.source, at.line);
    if (!text) return 0;
    span user = code_at(text);
    for (uint32_t line = at.line; text && line < at.line + FURTHEST_LINK; text = next_line(text), line++) {
        bool ends_function = *text == '}' || lc_starts_with(text, "end");
        if (ends_function) break;
        span code = code_at(text), variables = user;
        for (span word; take_word(&variables, &word);) {
            span value = value_assigned(code, word);
            if (value.start && has_word(value, word) && count_accesses(value, at.language)) return line;
        }
    }
    return 0;
}
