#include "query/groups/statements.h"

#include <string.h>

#include "base/buffer.h"
#include "query/stripped_source.h"

/* Anything longer is more likely a misreading, as after a bracket that an #if leaves open. */
enum { LONGEST_STATEMENT = 40 };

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

static lc_line_ranges find_statements(const lc_source *source, const char *path, lc_language language) {
    lc_stripped_source stripped = lc_strip_source((lc_text){source->text, source->length}, path, language);
    const lc_statement_syntax *syntax = stripped.syntax;
    lc_buffer line = {0};
    lc_line_ranges found = {0};
    lc_line_range statement = {0};
    int brackets = 0;
    bool must_go_on = false, may_go_on = false;
    for (uint32_t number = 1; number <= stripped.lines.count; number++) {
        line.count = 0;
        lc_buffer_add(&line, stripped.lines.items[number - 1].text, stripped.lines.items[number - 1].length);
        const char *code = lc_buffer_text(&line);
        while (isspace((unsigned char)*code)) code++;
        if (!*code) continue;
        bool goes_on = must_go_on || (may_go_on && starts_with_operator(code)) ||
                       (syntax->fixed_form && is_marked_in_column_six(stripped.original.items[number - 1]));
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
    LC_ARRAY_FREE(line);
    lc_stripped_source_free(&stripped);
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
        const char *path = lc_profile_text(profile, place->file);
        lc_language language = lc_frame_function(profile, frame)->language;
        bool is_trusted = source && !(source->flags & LC_SOURCE_NEWER_THAN_CODE);
        LC_PUSH(statements->files, is_trusted ? find_statements(source, path, language) : (lc_line_ranges){0});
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
