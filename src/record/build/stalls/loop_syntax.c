#include "record/build/stalls/loop_syntax.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LOOP = 2000, TAB = 8 };

static size_t indentation(lc_text line, size_t *width) {
    size_t at = 0;
    for (*width = 0; at < line.length && isspace((unsigned char)line.text[at]); at++)
        *width = line.text[at] == '\t' ? (*width / TAB + 1) * TAB : *width + 1;
    return at;
}

static lc_text after(lc_text text, size_t count) {
    text = (lc_text){text.text + count, text.length - count};
    size_t width, spaces = indentation(text, &width);
    return (lc_text){text.text + spaces, text.length - spaces};
}

static bool starts_with_word(lc_text text, const char *word) {
    size_t length = strlen(word);
    return text.length >= length && strncasecmp(text.text, word, length) == 0 &&
           (text.length == length || !lc_is_in_word(text.text[length]));
}

static size_t digits_at_start(lc_text text) {
    size_t count = 0;
    while (count < text.length && isdigit((unsigned char)text.text[count])) count++;
    return count;
}

/* The line from its first keyword on: without a label, such as `10` or `outer:`, and without macros, such as
   `Threads.@threads :static`. */
static lc_text statement_of(lc_text line) {
    for (line = after(line, 0);;) {
        size_t length = 0;
        while (length < line.length && !isspace((unsigned char)line.text[length]) && line.text[length] != '(') length++;
        bool is_prefix = length && (digits_at_start(line) == length || line.text[0] == ':' ||
                                    line.text[length - 1] == ':' || memchr(line.text, '@', length));
        if (!is_prefix) return line;
        line = after(line, length);
    }
}

static bool opens_loop(lc_text line, lc_language language) {
    lc_text statement = statement_of(line);
    if (language == LC_LANGUAGE_FORTRAN) return starts_with_word(statement, "do");
    return starts_with_word(statement, "for") || starts_with_word(statement, "while") ||
           (language == LC_LANGUAGE_RUST ? starts_with_word(statement, "loop") : starts_with_word(statement, "do"));
}

static bool has_label(lc_text line, lc_text label) {
    line = after(line, 0);
    return digits_at_start(line) == label.length && memcmp(line.text, label.text, label.length) == 0;
}

static lc_text label_of_do(lc_text line) {
    lc_text rest = after(statement_of(line), strlen("do"));
    return (lc_text){rest.text, digits_at_start(rest)};
}

/* `do 10 i = 1, n` ends at the line with that label, and any other at its `end do`. */
static uint32_t end_in_fortran(const lc_lines *source, uint32_t line, uint32_t limit) {
    lc_text label = label_of_do(source->items[line - 1]);
    for (uint32_t at = line + 1, depth = 1; at <= limit; at++) {
        lc_text text = source->items[at - 1], statement = statement_of(text);
        bool ends = starts_with_word(statement, "enddo") ||
                    (starts_with_word(statement, "end") && starts_with_word(after(statement, strlen("end")), "do"));
        depth += opens_loop(text, LC_LANGUAGE_FORTRAN) && !label_of_do(text).length;
        if (label.length ? has_label(text, label) : ends && !digits_at_start(after(text, 0)) && !--depth) return at;
    }
    return line;
}

/* Returns the position of the last character of a string or a character that starts at `at`; or `at`. */
static size_t end_of_literal(lc_text text, size_t at) {
    char quote = text.text[at];
    size_t end = at + 1;
    while (end < text.length && text.text[end] != quote) end += text.text[end] == '\\' ? 2 : 1;
    /* A quote may also mark a lifetime, or part digits. */
    return end < text.length && (quote == '"' || end - at <= 2 || text.text[at + 1] == '\\') ? end : at;
}

static bool goes_on_with(const lc_lines *source, uint32_t line, size_t column, const char *word) {
    lc_text rest = after(source->items[line - 1], column);
    if (!rest.length && line < source->count) rest = after(source->items[line], 0);
    return starts_with_word(rest, word);
}

/* The statement ends at the first `;` or `}` outside all brackets. */
static uint32_t end_by_brackets(const lc_lines *source, uint32_t line, uint32_t limit) {
    bool in_comment = false, awaits_while = starts_with_word(statement_of(source->items[line - 1]), "do");
    int depth = 0, open_ifs = 0;
    for (uint32_t number = line; number <= limit; number++) {
        lc_text text = source->items[number - 1], code = after(text, 0);
        for (size_t at = 0; at < text.length && (!code.length || code.text[0] != '#'); at++) {
            char now = text.text[at], next = at + 1 < text.length ? text.text[at + 1] : (char)0;
            if (in_comment ? now == '*' && next == '/' : now == '/' && next == '*') {
                in_comment = !in_comment;
                at++;
                continue;
            }
            if (in_comment) continue;
            if (now == '/' && next == '/') break;
            if (now == '"' || now == '\'') at = end_of_literal(text, at);
            depth += (now == '(' || now == '{' || now == '[') - (now == ')' || now == '}' || now == ']');
            open_ifs += !depth && now == 'i' && (!at || !lc_is_in_word(text.text[at - 1])) &&
                        starts_with_word(after(text, at), "if");
            if (depth > 0 || (now != ';' && now != '}')) continue;
            if (open_ifs-- > 0 && goes_on_with(source, number, at + 1, "else")) continue;
            if (!awaits_while) return number;
            awaits_while = false;
        }
    }
    return line;
}

static uint32_t end_by_indentation(const lc_lines *source, uint32_t line, uint32_t limit) {
    size_t outer, width;
    indentation(source->items[line - 1], &outer);
    uint32_t last = line;
    for (uint32_t at = line + 1; at <= limit; at++) {
        lc_text text = source->items[at - 1];
        size_t spaces = indentation(text, &width);
        if (spaces == text.length || text.text[spaces] == '#') continue;
        if (width <= outer) return width == outer && last > line && starts_with_word(after(text, 0), "end") ? at : last;
        last = at;
    }
    return last;
}

uint32_t lc_end_of_loop(const lc_lines *source, lc_language language, uint32_t line) {
    if (!line || line > source->count || !opens_loop(source->items[line - 1], language)) return 0;
    uint32_t limit = (uint32_t)LC_MIN(source->count, (size_t)line + LONGEST_LOOP);
    if (language == LC_LANGUAGE_FORTRAN) return end_in_fortran(source, line, limit);
    return (language >= LC_FIRST_RUNTIME_LANGUAGE ? end_by_indentation : end_by_brackets)(source, line, limit);
}

bool lc_bounds_loop(const lc_lines *source, lc_language language, uint32_t line) {
    if (!line || line > source->count) return false;
    lc_text code = statement_of(source->items[line - 1]);
    return opens_loop(code, language) || (code.length && code.text[0] == '}') || starts_with_word(code, "end") ||
           starts_with_word(code, "enddo") || starts_with_word(code, "continue");
}

uint32_t lc_loop_around(const lc_lines *source, lc_language language, uint32_t first, uint32_t last,
                        uint32_t earliest) {
    for (uint32_t line = first; line && line >= earliest && first - line < LONGEST_LOOP; line--)
        if (lc_end_of_loop(source, language, line) >= last) return line;
    return 0;
}
