#include "query/statements.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/lines.h"

/* Anything longer is more likely a misreading, as after a bracket that an #if leaves open. */
enum { LONGEST_STATEMENT = 40 };

typedef enum { LIKE_C, JULIA, PYTHON, FORTRAN, FIXED_FORTRAN } syntax;

typedef struct {
    syntax syntax;
    const char *closer; /* of the string or comment that is open, or NULL */
    lc_buffer code;     /* of this line, without comments, and with each string as one quote */
} lexer;

static syntax syntax_of(const char *path, lc_language language) {
    const char *dot = strrchr(lc_base_name(path), '.'), *ending = dot ? dot : "";
    if (language == LC_LANGUAGE_JULIA || strcmp(ending, ".jl") == 0) return JULIA;
    if (strcmp(ending, ".py") == 0) return PYTHON;
    if (strcasecmp(ending, ".f") == 0 || strcasecmp(ending, ".for") == 0) return FIXED_FORTRAN;
    return language == LC_LANGUAGE_FORTRAN || strncasecmp(ending, ".f9", 3) == 0 ? FORTRAN : LIKE_C;
}

static bool is_comment_or_directive(syntax kind, lc_text line) {
    if (!line.length) return true;
    if (kind == FIXED_FORTRAN && strchr("cC*", *line.text)) return true;
    return kind != JULIA && line.text[strspn(line.text, " \t")] == '#';
}

/* An apostrophe is also Julia's adjoint and Rust's lifetime, so there only `'x'` and `'\x'` are taken as quoted. */
static size_t quoted_letter(const char *at, const char *end) {
    size_t length = at[1] == '\\' ? 4 : 3;
    return at + length <= end && at[length - 1] == '\'' ? length : 0;
}

/* What ends the string or the block comment that starts here, which is as long as what starts it; or NULL. */
static const char *closer_for(syntax kind, const char *at) {
    if (kind == LIKE_C && lc_starts_with(at, "/*")) return "*/";
    if (kind == JULIA && lc_starts_with(at, "#=")) return "=#";
    if ((kind == JULIA || kind == PYTHON) && lc_starts_with(at, "\"\"\"")) return "\"\"\"";
    if (kind == PYTHON && lc_starts_with(at, "'''")) return "'''";
    if (*at == '\'') return kind == LIKE_C || kind == JULIA ? NULL : "'";
    return *at == '"' ? "\"" : NULL;
}

static bool starts_comment(syntax kind, const char *at) {
    return kind == LIKE_C ? at[0] == '/' && at[1] == '/' : *at == (kind == JULIA || kind == PYTHON ? '#' : '!');
}

/* Returns the line's code, with no space at either end. */
static const char *read_code(lexer *reader, lc_text line) {
    lc_buffer *code = &reader->code;
    code->count = 0;
    if (!reader->closer && is_comment_or_directive(reader->syntax, line)) return "";
    for (const char *at = line.text, *end = at + line.length; at < end;) {
        if (reader->closer) {
            bool closes = lc_starts_with(at, reader->closer);
            at += closes ? strlen(reader->closer) : *at == '\\' ? 2 : 1;
            if (closes) reader->closer = NULL;
        } else if ((reader->closer = closer_for(reader->syntax, at))) {
            if (*at == '"' || *at == '\'') LC_PUSH(*code, '"');
            at += strlen(reader->closer);
        } else if (starts_comment(reader->syntax, at)) {
            break;
        } else if (*at == '\'' && quoted_letter(at, end)) {
            LC_PUSH(*code, '"');
            at += quoted_letter(at, end);
        } else {
            if (code->count || !isspace((unsigned char)*at)) LC_PUSH(*code, *at);
            at++;
        }
    }
    if (reader->closer && !reader->closer[1]) reader->closer = NULL;
    while (code->count && isspace((unsigned char)LC_LAST(*code))) code->count--;
    return lc_buffer_text(code);
}

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const char *code, const char *word) {
    for (const char *at = code; (at = strstr(at, word)); at++)
        if ((at == code || !is_in_name(at[-1])) && !is_in_name(at[strlen(word)])) return true;
    return false;
}

/* Whether statements of its own follow the line, even inside the brackets of a call. */
static bool opens_block(syntax kind, const char *code, int braces) {
    if (kind != JULIA) return kind == LIKE_C && braces > 0;
    if (has_word(code, "function") && !lc_ends_with(code, ")")) return false; /* its arguments go on */
    return has_word(code, "do") || has_word(code, "function") || has_word(code, "let") || has_word(code, "try") ||
           lc_ends_with(code, "begin");
}

static bool ends_in_operator(const char *code) {
    return strchr("+-*/=&|^\\", code[strlen(code) - 1]) && !lc_ends_with(code, "++") && !lc_ends_with(code, "--");
}

/* `*p = 0` and `++i` start statements. */
static bool starts_with_operator(const char *code) {
    if (lc_starts_with(code, "&&") || lc_starts_with(code, "||") || lc_starts_with(code, "<<")) return true;
    if (*code == '*' || *code == '&') return code[1] == ' ';
    return strchr("+-/?:.=", *code) && code[1] != *code;
}

static bool is_marked_in_column_six(lc_text line) {
    return line.length > 5 && strspn(line.text, " ") == 5 && line.text[5] != '0';
}

static int count_open(const char *code, const char *openers, const char *closers, int open) {
    for (; *code; code++) open = strchr(openers, *code) ? open + 1 : LC_MAX(open - (strchr(closers, *code) != NULL), 0);
    return open;
}

static void keep(lc_line_ranges *found, lc_line_range statement) {
    if (statement.last > statement.first && statement.last - statement.first < LONGEST_STATEMENT)
        LC_PUSH(*found, statement);
}

static lc_line_ranges find_statements(const lc_source *source, syntax kind) {
    lc_lines lines = lc_split_lines(source->text, source->length);
    lexer reader = {.syntax = kind};
    lc_line_ranges found = {0};
    lc_line_range statement = {0};
    int brackets = 0;
    bool must_go_on = false, may_go_on = false;
    for (uint32_t number = 1; number <= lines.count; number++) {
        const char *code = read_code(&reader, lines.items[number - 1]);
        if (!*code) continue;
        bool goes_on = must_go_on || (may_go_on && starts_with_operator(code)) ||
                       (kind == FIXED_FORTRAN && is_marked_in_column_six(lines.items[number - 1]));
        if (!goes_on) {
            keep(&found, statement);
            statement.first = number;
        }
        statement.last = number;
        brackets = count_open(code, kind == LIKE_C ? "([" : "([{", kind == LIKE_C ? ")]" : ")]}", brackets);
        bool ends =
            opens_block(kind, code, count_open(code, "{", "}", 0)) || number - statement.first >= LONGEST_STATEMENT;
        if (ends) brackets = 0;
        must_go_on = !ends && (brackets || ends_in_operator(code));
        may_go_on = !ends && kind == LIKE_C && !strchr(";},", code[strlen(code) - 1]);
    }
    keep(&found, statement);
    LC_ARRAY_FREE(reader.code);
    LC_ARRAY_FREE(lines);
    return found;
}

static int compare_line(const void *line, const void *range) {
    uint32_t number = *(const uint32_t *)line;
    const lc_line_range *statement = range;
    return (number > statement->last) - (number < statement->first);
}

lc_line_range lc_statement_at(lc_statements *statements, lc_frame_id frame) {
    const lc_profile *profile = statements->profile;
    const lc_frame *place = &profile->frames.items[frame];
    uint32_t *row = lc_map_at(&statements->rows, place->file);
    if (!*row) {
        const lc_source *source = lc_profile_find_source(profile, place->file);
        syntax kind = syntax_of(lc_profile_text(profile, place->file), lc_frame_function(profile, frame)->language);
        bool is_trusted = source && !(source->flags & LC_SOURCE_NEWER_THAN_CODE);
        LC_PUSH(statements->files, is_trusted ? find_statements(source, kind) : (lc_line_ranges){0});
        *row = (uint32_t)statements->files.count;
    }
    const lc_line_ranges *ranges = &statements->files.items[*row - 1];
    const lc_line_range *found =
        ranges->count ? bsearch(&place->line, ranges->items, ranges->count, sizeof *found, compare_line) : NULL;
    return found ? *found : (lc_line_range){0};
}

void lc_statements_free(lc_statements *statements) {
    for (size_t i = 0; i < statements->files.count; i++) LC_ARRAY_FREE(statements->files.items[i]);
    LC_ARRAY_FREE(statements->files);
    lc_map_free(&statements->rows);
}
