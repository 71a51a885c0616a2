#include "runtimes/openmp/record/directives.h"

#include <strings.h>

#include "record/build/stalls/loop_syntax.h"

enum { LONGEST_CONSTRUCT = 2000 };

/* Takes `start` off the text, with the spaces before it, if it is there in either case. */
static bool take(lc_text *text, const char *start) {
    size_t spaces = 0, length = strlen(start);
    while (spaces < text->length && isspace((unsigned char)text->text[spaces])) spaces++;
    if (text->length - spaces < length || strncasecmp(text->text + spaces, start, length) != 0) return false;
    *text = (lc_text){text->text + spaces + length, text->length - spaces - length};
    return true;
}

static bool take_word(lc_text *text, const char *word) {
    lc_text rest = *text;
    if (!take(&rest, word) || (rest.length && lc_is_in_word(rest.text[0]))) return false;
    *text = rest;
    return true;
}

/* Whether the line is a directive. If so, `words` is what follows `omp`. */
static bool read_directive(const lc_stripped_source *source, uint32_t line, lc_text *words) {
    if (!line || line > source->original.count) return false;
    *words = source->original.items[line - 1];
    if (source->language == LC_LANGUAGE_FORTRAN)
        return take(words, "!$omp") || take(words, "c$omp") || take(words, "*$omp");
    return take(words, "#") && take_word(words, "pragma") && take_word(words, "omp");
}

static unsigned kind_named(lc_text words) {
    if (take_word(&words, "for") || take_word(&words, "do") || take_word(&words, "loop")) return LC_CONSTRUCT_LOOP;
    if (take_word(&words, "sections")) return LC_CONSTRUCT_SECTIONS;
    if (take_word(&words, "single")) return LC_CONSTRUCT_SINGLE;
    if (take_word(&words, "workshare") || take_word(&words, "scope")) return LC_CONSTRUCT_BLOCK;
    bool is_master = take_word(&words, "master") || take_word(&words, "masked");
    if (take_word(&words, "task") || take_word(&words, "taskloop")) return LC_CONSTRUCT_TASK;
    if (is_master) return LC_CONSTRUCT_MASTER;
    return take_word(&words, "barrier") ? LC_CONSTRUCT_BARRIER : 0;
}

static bool is_end_of(const lc_stripped_source *source, uint32_t line, unsigned kind) {
    lc_text words;
    if (!read_directive(source, line, &words) || !take(&words, "end")) return false;
    bool is_parallel = take_word(&words, "parallel");
    return kind == LC_CONSTRUCT_PARALLEL ? is_parallel : kind_named(words) == kind;
}

/* The first line after this one that has code, or one past the last. */
static uint32_t next_code(const lc_stripped_source *source, uint32_t line) {
    while (++line <= source->lines.count) {
        lc_text code = source->lines.items[line - 1];
        if (take(&code, "") && code.length) break;
    }
    return line;
}

/* In Fortran that is the line of its `end` directive, which only a loop may lack. */
static uint32_t last_line_of(const lc_stripped_source *source, uint32_t line, unsigned kind) {
    if (kind == LC_CONSTRUCT_BARRIER) return line;
    uint32_t first = next_code(source, line);
    if (source->language != LC_LANGUAGE_FORTRAN) return lc_end_of_c_statement(source, first);
    bool is_loop = kind == LC_CONSTRUCT_LOOP;
    uint32_t last = is_loop ? lc_end_of_loop(source, first) : line;
    uint32_t limit = is_loop ? next_code(source, last) : line + LONGEST_CONSTRUCT;
    for (uint32_t at = last + 1; at < limit; at++)
        if (is_end_of(source, at, kind)) return at;
    return last;
}

/* A directive goes on where a line ends in a backslash or an ampersand. */
static bool says(const lc_stripped_source *source, uint32_t line, const char *word) {
    for (bool goes_on = true; goes_on && line <= source->original.count; line++) {
        goes_on = false;
        for (lc_text rest = source->original.items[line - 1]; rest.length; rest.text++, rest.length--) {
            if (take_word(&rest, word)) return true;
            if (!isspace((unsigned char)*rest.text)) goes_on = *rest.text == '\\' || *rest.text == '&';
        }
    }
    return false;
}

lc_construct lc_construct_around(const lc_stripped_source *source, uint32_t line, unsigned kinds) {
    for (uint32_t at = line; at && line - at < LONGEST_CONSTRUCT; at--) {
        lc_text words;
        if (!read_directive(source, at, &words)) continue;
        bool is_combined = take_word(&words, "parallel");
        unsigned kind = kind_named(words);
        kind = (is_combined && !kind ? LC_CONSTRUCT_PARALLEL : kind) & kinds;
        uint32_t last = kind ? last_line_of(source, at, kind) : 0;
        if (last < line) continue;
        bool skips_barrier =
            says(source, at, "nowait") || (is_end_of(source, last, kind) && says(source, last, "nowait"));
        return (lc_construct){at, !is_combined && !skips_barrier && !(kind & (LC_CONSTRUCT_MASTER | LC_CONSTRUCT_TASK)),
                              is_combined, says(source, at, "dynamic") || says(source, at, "guided"), kind};
    }
    return (lc_construct){0};
}
