#include "query/stripped_source.h"

#include "base/buffer.h"
#include "query/causes/classifier.h"
#include "query/source_files.h"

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
    bool in_directive;  /* the line before was one, and ended in a backslash */
    lc_buffer code;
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

static bool is_comment_or_directive(lexer *reader, lc_text line) {
    bool is_directive =
        reader->in_directive || (reader->syntax->has_directives && line.text[strspn(line.text, " \t")] == '#');
    reader->in_directive = is_directive && line.length && line.text[line.length - 1] == '\\';
    return is_directive || !line.length || (reader->syntax->fixed_form && strchr("cC*", *line.text));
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

static void strip_line(lexer *reader, lc_text line) {
    lc_buffer *code = &reader->code;
    if (!reader->closer && is_comment_or_directive(reader, line)) return;
    const char *at = line.text, *end = at + line.length;
    while (at < end && isspace((unsigned char)*at)) LC_PUSH(*code, *at++);
    while (at < end) {
        if (reader->closer) {
            bool closes = lc_starts_with(at, reader->closer);
            at += closes ? strlen(reader->closer) : *at == '\\' ? 2 : 1;
            if (closes) reader->closer = NULL;
        } else if (isalnum((unsigned char)*at) || *at == ' ') {
            LC_PUSH(*code, *at++);
        } else if ((reader->closer = closer_for(reader->syntax, at))) {
            LC_PUSH(*code, *at == '"' || *at == '\'' ? '"' : ' ');
            at += strlen(reader->closer);
        } else if (lc_starts_with(at, reader->syntax->line_comment)) {
            break;
        } else {
            size_t quoted = *at == '\'' ? quoted_letter(at, end) : 0;
            LC_PUSH(*code, quoted ? '"' : *at);
            at += quoted ? quoted : 1;
        }
    }
    if (reader->closer && !reader->closer[1]) reader->closer = NULL;
}

lc_stripped_source lc_strip_source(lc_text source, const char *path, lc_language language) {
    lexer reader = {.syntax = syntax_of(path, language)};
    lc_lines original = lc_split_lines(source.text, source.length);
    for (size_t i = 0; i < original.count; i++) {
        strip_line(&reader, original.items[i]);
        LC_PUSH(reader.code, '\n');
    }
    LC_PUSH(reader.code, '\0');
    char *text = reader.code.items;
    return (lc_stripped_source){reader.syntax, language, text, lc_split_lines(text, reader.code.count - 1), original};
}

void lc_stripped_source_free(lc_stripped_source *source) {
    free(source->text);
    LC_ARRAY_FREE(source->lines);
    LC_ARRAY_FREE(source->original);
}

lc_stripped_source lc_stripped_source_of(lc_stripped_sources *cache, const lc_profile *profile, lc_frame frame) {
    const lc_source *source = lc_profile_find_source(profile, frame.file);
    if (!source) return (lc_stripped_source){0};
    uint32_t *row = lc_map_at(&cache->rows, (uintptr_t)source->text);
    if (!*row) {
        LC_PUSH(cache->sources,
                lc_strip_source((lc_text){source->text, source->length}, lc_profile_text(profile, frame.file),
                                profile->functions.items[frame.function].language));
        *row = (uint32_t)cache->sources.count;
    }
    return cache->sources.items[*row - 1];
}

void lc_stripped_sources_free(lc_stripped_sources *cache) {
    for (size_t i = 0; i < cache->sources.count; i++) lc_stripped_source_free(&cache->sources.items[i]);
    LC_ARRAY_FREE(cache->sources);
    lc_map_free(&cache->rows);
}
