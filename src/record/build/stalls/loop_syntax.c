#include "record/build/stalls/loop_syntax.h"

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

static size_t length_of_word(lc_text text) {
    size_t length = 0;
    while (length < text.length && lc_is_in_word(text.text[length])) length++;
    return length;
}

static bool starts_with_word(lc_text text, const char *word) {
    return length_of_word(text) == strlen(word) && strncasecmp(text.text, word, strlen(word)) == 0;
}

/* What follows the first word, or else the first character. */
static lc_text after_token(lc_text text) {
    return after(text, LC_MAX(length_of_word(text), (size_t)1));
}

static bool has_word(lc_text text, const char *word) {
    for (; text.length; text = after_token(text))
        if (starts_with_word(text, word)) return true;
    return false;
}

static bool starts_with_any(lc_text text, const char *characters) {
    return text.length && strchr(characters, text.text[0]);
}

static int change_of_depth(lc_text token) {
    return starts_with_any(token, "([{") - starts_with_any(token, ")]}");
}

static lc_text code_of(const lc_stripped_source *source, uint32_t line) {
    return line && line <= source->lines.count ? after(source->lines.items[line - 1], 0) : lc_text_of("");
}

/* A place in the source, from which it is read token by token. */
typedef struct {
    const lc_stripped_source *source;
    uint32_t line, limit;
    lc_text rest; /* of the line; empty only at the limit */
} cursor;

static cursor cursor_at(const lc_stripped_source *source, uint32_t line) {
    return (cursor){source, line, (uint32_t)LC_MIN(source->lines.count, (size_t)line + LONGEST_LOOP),
                    code_of(source, line)};
}

static cursor advanced(cursor at) {
    if (at.rest.length) at.rest = after_token(at.rest);
    while (!at.rest.length && at.line < at.limit) at.rest = code_of(at.source, ++at.line);
    return at;
}

/* From an opening bracket to what follows its partner. */
static cursor past_brackets(cursor at) {
    int depth = 0;
    do {
        depth += change_of_depth(at.rest);
        at = advanced(at);
    } while (depth > 0 && at.rest.length);
    return at;
}

/* In languages like C, a statement ends at the first `;` or `}` outside all brackets. */
static uint32_t end_by_brackets(cursor start) {
    bool awaits_while = starts_with_word(start.rest, "do");
    int depth = 0, open_ifs = 0;
    for (cursor at = start; at.rest.length; at = advanced(at)) {
        depth += change_of_depth(at.rest);
        open_ifs += !depth && starts_with_word(at.rest, "if");
        if (depth > 0 || !starts_with_any(at.rest, ";}")) continue;
        if (open_ifs-- > 0 && starts_with_word(advanced(at).rest, "else")) continue;
        if (!awaits_while) return at.line;
        awaits_while = false;
    }
    return start.line;
}

/* `while (a);` is a loop of its own, unless a `do` above ends with it. */
static bool closes_do(cursor at) {
    if (!starts_with_any(past_brackets(advanced(at)).rest, ";")) return false;
    for (uint32_t line = at.line - 1; line && at.line - line < LONGEST_LOOP; line--)
        for (cursor each = cursor_at(at.source, line); each.rest.length; each.rest = after_token(each.rest))
            if (starts_with_word(each.rest, "do") && end_by_brackets(each) >= at.line &&
                end_by_brackets(each) <= past_brackets(advanced(at)).line)
                return true;
    return false;
}

static bool opens_bracketed_loop(cursor at) {
    bool is_rust = at.source->language == LC_LANGUAGE_RUST;
    if (!starts_with_any(at.rest, "fwld")) return false;
    if (starts_with_word(at.rest, "while")) return is_rust || !closes_do(at);
    if (!starts_with_word(at.rest, "for")) return starts_with_word(at.rest, is_rust ? "loop" : "do");
    /* Rust also has `impl Trait for Type {` and `for<'a>`. */
    while (is_rust && at.rest.length && !starts_with_any(at.rest, "{;") && !starts_with_word(at.rest, "in"))
        at = starts_with_any(at.rest, "([") ? past_brackets(at) : advanced(at);
    return !is_rust || starts_with_word(at.rest, "in");
}

static uint32_t end_in_c(const lc_stripped_source *source, uint32_t line) {
    uint32_t end = 0;
    for (cursor at = cursor_at(source, line); at.rest.length; at.rest = after_token(at.rest))
        if (opens_bracketed_loop(at)) end = LC_MAX(end, end_by_brackets(at));
    return end;
}

static lc_text leading_number(lc_text text) {
    size_t count = 0;
    while (count < text.length && isdigit((unsigned char)text.text[count])) count++;
    return (lc_text){text.text, count};
}

/* A Fortran statement without its label, such as `10`, and its name, such as `rows:`. */
static lc_text unlabelled(lc_text statement) {
    statement = after(statement, leading_number(statement).length);
    lc_text rest = after(statement, length_of_word(statement));
    return starts_with_any(rest, ":") ? after(rest, 1) : statement;
}

static lc_text next_statement(lc_text line) {
    const char *end = memchr(line.text, ';', line.length);
    return after(line, end ? (size_t)(end - line.text) + 1 : line.length);
}

static bool is_end_do(lc_text statement) {
    return starts_with_word(statement, "enddo") ||
           (starts_with_word(statement, "end") && starts_with_word(after_token(statement), "do"));
}

/* `do 10 i = 1, n` ends at the line with that label, and any other at its `end do`. */
static uint32_t end_of_do(cursor start) {
    lc_text label = leading_number(after_token(unlabelled(start.rest)));
    int depth = 0;
    for (cursor at = start; at.line <= at.limit; at.rest = code_of(at.source, ++at.line))
        for (; at.rest.length; at.rest = next_statement(at.rest)) {
            lc_text own = leading_number(at.rest), statement = unlabelled(at.rest);
            depth += starts_with_word(statement, "do") && !leading_number(after_token(statement)).length;
            if (label.length ? own.length == label.length && memcmp(own.text, label.text, own.length) == 0
                             : is_end_do(statement) && !own.length && !--depth)
                return at.line;
        }
    return start.line;
}

static uint32_t end_in_fortran(const lc_stripped_source *source, uint32_t line) {
    uint32_t end = 0;
    for (cursor at = cursor_at(source, line); at.rest.length; at.rest = next_statement(at.rest))
        if (starts_with_word(unlabelled(at.rest), "do")) end = LC_MAX(end, end_of_do(at));
    return end;
}

/* A `for` that follows a value inside brackets belongs to a comprehension, as in `[f(x) for x in a]`. */
static bool opens_indented_loop(lc_text line) {
    int depth = 0;
    bool starts_statement = true;
    for (; line.length; line = after_token(line)) {
        if (starts_with_word(line, "while") || (starts_with_word(line, "for") && (!depth || starts_statement)))
            return true;
        depth += change_of_depth(line);
        starts_statement = starts_with_any(line, "(;") || starts_with_word(line, "begin");
    }
    return false;
}

static uint32_t end_by_indentation(const lc_stripped_source *source, uint32_t line) {
    if (!opens_indented_loop(code_of(source, line))) return 0;
    size_t outer, width;
    indentation(source->lines.items[line - 1], &outer);
    uint32_t last = line;
    for (uint32_t at = line + 1, limit = cursor_at(source, line).limit; at <= limit; at++) {
        lc_text text = source->lines.items[at - 1];
        if (indentation(text, &width) == text.length) continue;
        if (width <= outer) return width == outer && last > line && starts_with_word(after(text, 0), "end") ? at : last;
        last = at;
    }
    return last;
}

uint32_t lc_end_of_loop(const lc_stripped_source *source, uint32_t line) {
    if (source->language == LC_LANGUAGE_FORTRAN) return end_in_fortran(source, line);
    return (source->language >= LC_FIRST_RUNTIME_LANGUAGE ? end_by_indentation : end_in_c)(source, line);
}

uint32_t lc_end_of_c_statement(const lc_stripped_source *source, uint32_t line) {
    return end_by_brackets(cursor_at(source, line));
}

uint32_t lc_end_of_macro_block(const lc_stripped_source *source, uint32_t line) {
    cursor name = cursor_at(source, line), arguments = advanced(name);
    if ((source->language != LC_LANGUAGE_C && source->language != LC_LANGUAGE_CPP) || !length_of_word(name.rest) ||
        !starts_with_any(arguments.rest, "("))
        return 0;
    if (starts_with_word(name.rest, "if") || starts_with_word(name.rest, "switch") || end_in_c(source, line)) return 0;
    lc_text body = past_brackets(arguments).rest;
    return starts_with_any(body, "{") || length_of_word(body) ? end_by_brackets(name) : 0;
}

bool lc_bounds_loop(const lc_stripped_source *source, uint32_t line) {
    lc_text code = code_of(source, line);
    if (source->language == LC_LANGUAGE_FORTRAN) code = unlabelled(code);
    return lc_end_of_loop(source, line) || starts_with_any(code, "}") || starts_with_word(code, "end") ||
           starts_with_word(code, "enddo") || starts_with_word(code, "continue") || starts_with_word(code, "while");
}

uint32_t lc_loop_around(const lc_stripped_source *source, uint32_t first, uint32_t last, uint32_t earliest) {
    for (uint32_t line = first; line && line >= earliest && first - line < LONGEST_LOOP; line--)
        if (lc_end_of_loop(source, line) >= last) return line;
    return 0;
}

/* A directive lies in the lines without code just above a loop. With `collapse` it is also that of the loops inside. */
/* `code` starts with a variable's name. */
static bool alternates(lc_text code) {
    size_t name = length_of_word(code);
    lc_text rest = after(code, name);
    bool multiplies = starts_with_any(rest, "*");
    rest = after(rest, multiplies);
    if (!starts_with_any(rest, "=")) return false;
    rest = after(rest, 1);
    if (multiplies) return starts_with_any(rest, "-") && starts_with_word(after(rest, 1), "1");
    if (starts_with_word(rest, "1")) rest = after_token(rest);
    if (!starts_with_any(rest, "-!")) return false;
    rest = after(rest, 1);
    return length_of_word(rest) == name && strncmp(rest.text, code.text, name) == 0;
}

bool lc_alternates_variable(const lc_stripped_source *source, uint32_t first, uint32_t last) {
    for (uint32_t line = first; line <= last; line++)
        for (lc_text code = code_of(source, line); code.length; code = after_token(code))
            if (length_of_word(code) && alternates(code)) return true;
    return false;
}

lc_loop_directive lc_directive_of_loop(const lc_stripped_source *source, uint32_t line) {
    if (source->language == LC_LANGUAGE_FORTRAN && has_word(code_of(source, line), "concurrent"))
        return LC_DIRECTIVE_CONCURRENT;
    bool is_nested = false, is_directive = false, has_simd = false, has_loop = false, collapses = false;
    for (line = line <= source->lines.count ? line : 0; line-- > 1;) {
        if (code_of(source, line).length) {
            if (is_directive || lc_end_of_loop(source, line) <= line) break;
            is_nested = true;
            continue;
        }
        lc_text text = source->original.items[line - 1];
        if (has_word(text, "end")) break;
        is_directive |= has_word(text, "omp") || has_word(text, "$omp") || has_word(text, "c$omp");
        has_simd |= has_word(text, "simd");
        has_loop |= has_word(text, "for") || has_word(text, "do") || has_word(text, "taskloop");
        collapses |= has_word(text, "collapse");
    }
    if (!is_directive || (is_nested && !collapses)) return LC_DIRECTIVE_NONE;
    return has_simd ? LC_DIRECTIVE_SIMD : has_loop ? LC_DIRECTIVE_PARALLEL : LC_DIRECTIVE_NONE;
}

uint32_t lc_past_directive(const lc_stripped_source *source, uint32_t line) {
    if (code_of(source, line).length) return line;
    uint32_t next = advanced(cursor_at(source, line)).line;
    return lc_directive_of_loop(source, next) ? next : line;
}
