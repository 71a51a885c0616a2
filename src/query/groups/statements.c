#include "query/groups/statements.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/lines.h"
#include "query/causes/classifier.h"
#include "query/runtimes.h"
#include "query/source_files.h"

/* Anything longer is more likely a misreading, as after a bracket that an #if leaves open. */
enum { LONGEST_STATEMENT = 40 };

static const char *const either_quote[] = {"\"", "'", NULL};
static const lc_statement_syntax c_syntax = {
    "//", "/*", "*/", (const char *const[]){"\"", NULL}, .has_directives = true, .like_c = true};
static const lc_statement_syntax python_syntax = {"#",
                                                  .quotes = (const char *const[]){"\"\"\"", "'''", "\"", "'", NULL}};
static const lc_statement_syntax fortran_syntax = {"!", .quotes = either_quote, .has_directives = true};
static const lc_statement_syntax fixed_fortran_syntax = {"!", .quotes = either_quote, .has_directives = true,
                                                         .fixed_form = true};

typedef struct {
    const lc_statement_syntax *syntax;
    const char *closer; /* of the string or comment that is open, or NULL */
    lc_buffer code;     /* of this line, without comments, and with each string as one quote */
} lexer;

static const lc_statement_syntax *syntax_of(const char *path, uint32_t language) {
    const lc_runtime_rules *runtime = lc_runtime_of_source(path);
    if (!runtime) runtime = lc_runtime_of_language(language); /* such as a REPL's input */
    if (runtime && runtime->syntax) return runtime->syntax;
    if (lc_ends_with(path, ".py")) return &python_syntax;
    if (lc_matches_any("*.f *.F *.for *.FOR", path)) return &fixed_fortran_syntax;
    bool is_fortran = language == LC_LANGUAGE_FORTRAN || lc_language_of_source(path) == LC_LANGUAGE_FORTRAN;
    return is_fortran ? &fortran_syntax : &c_syntax;
}

static bool is_comment_or_directive(const lc_statement_syntax *syntax, lc_text line) {
    if (!line.length) return true;
    if (syntax->fixed_form && strchr("cC*", *line.text)) return true;
    return syntax->has_directives && line.text[strspn(line.text, " \t")] == '#';
}

/* An apostrophe is also Julia's adjoint and Rust's lifetime, so there only `'x'` and `'\x'` are taken as quoted. */
static size_t quoted_letter(const char *at, const char *end) {
    size_t length = at[1] == '\\' ? 4 : 3;
    return at + length <= end && at[length - 1] == '\'' ? length : 0;
}

/* What ends the string or the block comment that starts here, which is as long as what starts it; or NULL. */
static const char *closer_for(const lc_statement_syntax *syntax, const char *at) {
    if (syntax->comment_open && lc_starts_with(at, syntax->comment_open)) return syntax->comment_close;
    for (const char *const *quote = syntax->quotes; *quote; quote++)
        if (lc_starts_with(at, *quote)) return *quote;
    return NULL;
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
        } else if (lc_starts_with(at, reader->syntax->line_comment)) {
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

static lc_line_ranges find_statements(const lc_source *source, const lc_statement_syntax *syntax) {
    lc_lines lines = lc_split_lines(source->text, source->length);
    lexer reader = {.syntax = syntax};
    lc_line_ranges found = {0};
    lc_line_range statement = {0};
    int brackets = 0;
    bool must_go_on = false, may_go_on = false;
    for (uint32_t number = 1; number <= lines.count; number++) {
        const char *code = read_code(&reader, lines.items[number - 1]);
        if (!*code) continue;
        bool goes_on = must_go_on || (may_go_on && starts_with_operator(code)) ||
                       (syntax->fixed_form && is_marked_in_column_six(lines.items[number - 1]));
        if (!goes_on) {
            keep(&found, statement);
            statement.first = number;
        }
        statement.last = number;
        brackets = count_open(code, syntax->like_c ? "([" : "([{", syntax->like_c ? ")]" : ")]}", brackets);
        bool opens_block =
            syntax->like_c ? count_open(code, "{", "}", 0) > 0 : syntax->opens_block && syntax->opens_block(code);
        bool ends = opens_block || number - statement.first >= LONGEST_STATEMENT;
        if (ends) brackets = 0;
        must_go_on = !ends && (brackets || ends_in_operator(code));
        may_go_on = !ends && syntax->like_c && !strchr(";},", code[strlen(code) - 1]);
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
        const lc_statement_syntax *syntax =
            syntax_of(lc_profile_text(profile, place->file), lc_frame_function(profile, frame)->language);
        bool is_trusted = source && !(source->flags & LC_SOURCE_NEWER_THAN_CODE);
        LC_PUSH(statements->files, is_trusted ? find_statements(source, syntax) : (lc_line_ranges){0});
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
