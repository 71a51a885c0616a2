/* What the readers of texts share: lines, words and numbers. Every lc_text here points into the file. */
#ifndef LC_FORMAT_COMMON_TEXT_H
#define LC_FORMAT_COMMON_TEXT_H

#include "base/buffer.h"
#include "format/common/importer.h"

/* How much of a text a format looks at to know it. */
enum { LC_TEXT_TO_RECOGNISE = 1 << 18 };

typedef struct {
    lc_text rest;
    char newline;
    size_t number;                 /* of the last line, from 1 */
    size_t skipped, first_skipped; /* lines that made no sense */
} lc_line_reader;

static inline lc_line_reader lc_lines_in(const void *bytes, size_t length) {
    return (lc_line_reader){.rest = {bytes, length}, .newline = !length || memchr(bytes, '\n', length) ? '\n' : '\r'};
}

/* The next line that is not blank, without the white space at its end. */
bool lc_next_line(lc_line_reader *lines, lc_text *line);
void lc_skip_line(lc_line_reader *lines);
/* Warns of the skipped lines, which are not `what`. */
void lc_report_skipped_lines(lc_profile *profile, const lc_line_reader *lines, const char *format, const char *what);

static inline bool lc_too_deep(const lc_line_reader *lines, lc_error *error) {
    return lc_fail(error, "line %zu: a stack is deeper than the limit of %d frames", lines->number, LC_DEEPEST_IMPORT);
}

static inline bool lc_is_space(char byte) {
    return byte == ' ' || byte == '\t';
}

static inline bool lc_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline lc_text lc_text_from(lc_text text, size_t start) {
    return (lc_text){text.text + start, text.length - start};
}

static inline lc_text lc_text_before(lc_text text, const char *end) {
    return (lc_text){text.text, (size_t)(end - text.text)};
}

static inline lc_text lc_text_after(lc_text text, const char *last) {
    return lc_text_from(text, (size_t)(last - text.text) + 1);
}

static inline bool lc_text_equals(lc_text a, lc_text b) {
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool lc_text_is(lc_text text, const char *other) {
    return lc_text_equals(text, lc_text_of(other));
}

static inline const char *lc_text_find(lc_text text, const char *part) {
    return memmem(text.text, text.length, part, strlen(part));
}

/* Each lc_take and lc_drop function shortens the text, or is false and leaves it as it was. */
static inline bool lc_take_prefix(lc_text *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0) return false;
    *text = lc_text_from(*text, length);
    return true;
}

static inline bool lc_drop_suffix(lc_text *text, const char *suffix) {
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(text->text + text->length - length, suffix, length) != 0) return false;
    text->length -= length;
    return true;
}

/* Without the colours and links that a terminal's log keeps, or the no-break spaces of a web page. The caller frees
   the result. */
lc_buffer lc_plain_text(lc_text text);

lc_text lc_trim(lc_text text);
/* Passes over white space first. The word is empty at the end of the text. */
lc_text lc_take_word(lc_text *text);
/* Digits in base 10 or 16, for a number that fits. */
bool lc_take_digits(lc_text *text, unsigned base, uint64_t *value);
/* The `:12` of `file.c:12`. */
bool lc_drop_line_number(lc_text *text, uint32_t *line);

/* These two are true if the number is the whole text. A real number may have a sign, a point and an exponent. */
bool lc_parse_digits(lc_text text, unsigned base, uint64_t *value);
bool lc_parse_real(lc_text text, double *value);

#endif
