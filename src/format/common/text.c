#include "format/common/text.h"

#include <math.h>

/* Sums of such numbers stay finite. */
#define LARGEST_REAL 1e100

bool lc_next_line(lc_line_reader *lines, lc_text *line) {
    while (lines->rest.length) {
        const char *end = memchr(lines->rest.text, lines->newline, lines->rest.length);
        *line = end ? lc_text_before(lines->rest, end) : lines->rest;
        lines->rest = lc_text_from(lines->rest, line->length + (end != NULL));
        lines->number++;
        while (line->length && (lc_is_space(line->text[line->length - 1]) || line->text[line->length - 1] == '\r'))
            line->length--;
        if (line->length) return true;
    }
    return false;
}

void lc_skip_line(lc_line_reader *lines) {
    if (!lines->skipped++) lines->first_skipped = lines->number;
}

void lc_report_skipped_lines(lc_profile *profile, const lc_line_reader *lines, const char *format, const char *what) {
    if (lines->skipped == 1)
        lc_import_damage(profile, "Line %zu of this %s file is not %s, and was skipped.", lines->first_skipped, format,
                         what);
    else if (lines->skipped)
        lc_import_damage(profile, "Line %zu of this %s file is not %s. It and %zu more were skipped.",
                         lines->first_skipped, format, what, lines->skipped - 1);
}

/* Takes what follows an escape character: a control sequence such as a colour, or a string such as a link. */
static void skip_escape(lc_text *text) {
    /* Jenkins hides its own notes in the log as concealed text. */
    bool is_note = lc_take_prefix(text, "[8mha:");
    bool is_string = is_note || lc_take_prefix(text, "]") || lc_take_prefix(text, "_");
    if (!is_string && !lc_take_prefix(text, "[") && !lc_take_prefix(text, "(")) return;
    while (text->length && *text->text != '\n') {
        if (is_string && (lc_take_prefix(text, is_note ? "\033[0m" : "\033\\") || lc_take_prefix(text, "\a"))) return;
        char byte = *text->text;
        *text = lc_text_from(*text, 1);
        if (!is_string && byte >= '@') return;
    }
}

lc_buffer lc_plain_text(lc_text text) {
    lc_buffer plain = {0};
    LC_RESERVE(plain, text.length + 1);
    while (text.length) {
        /* The second is how `gh run view --log` and `cat -v` spell the first. */
        if (lc_take_prefix(&text, "\033") || (text.length > 2 && text.text[2] == '[' && lc_take_prefix(&text, "^["))) {
            skip_escape(&text);
        } else if (lc_take_prefix(&text, "\xc2\xa0")) {
            plain.items[plain.count++] = ' ';
        } else {
            plain.items[plain.count++] = *text.text;
            text = lc_text_from(text, 1);
        }
    }
    return plain;
}

static lc_text trim_start(lc_text text) {
    while (text.length && lc_is_space(*text.text)) text = lc_text_from(text, 1);
    return text;
}

lc_text lc_trim(lc_text text) {
    while (text.length && lc_is_space(text.text[text.length - 1])) text.length--;
    return trim_start(text);
}

lc_text lc_take_word(lc_text *text) {
    lc_text rest = trim_start(*text), word = {rest.text, 0};
    while (word.length < rest.length && !lc_is_space(rest.text[word.length])) word.length++;
    *text = lc_text_from(rest, word.length);
    return word;
}

static unsigned digit_of(char byte) {
    if (lc_is_digit(byte)) return (unsigned)(byte - '0');
    int lower = byte | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a') + 10 : UINT8_MAX;
}

bool lc_take_digits(lc_text *text, unsigned base, uint64_t *value) {
    uint64_t sum = 0;
    size_t length = 0;
    for (unsigned digit; length < text->length && (digit = digit_of(text->text[length])) < base; length++)
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum)) return false;
    if (!length) return false;
    *text = lc_text_from(*text, length);
    *value = sum;
    return true;
}

bool lc_drop_line_number(lc_text *text, uint32_t *line) {
    size_t start = text->length;
    while (start && lc_is_digit(text->text[start - 1])) start--;
    uint64_t number;
    if (!start || text->text[start - 1] != ':' || !lc_parse_digits(lc_text_from(*text, start), 10, &number) ||
        number > UINT32_MAX)
        return false;
    text->length = start - 1;
    *line = (uint32_t)number;
    return true;
}

bool lc_parse_digits(lc_text text, unsigned base, uint64_t *value) {
    return lc_take_digits(&text, base, value) && !text.length;
}

bool lc_parse_real(lc_text text, double *value) {
    uint64_t whole;
    if (lc_parse_digits(text, 10, &whole)) {
        *value = (double)whole;
        return true;
    }
    char copy[64], *end;
    if (!text.length || text.length >= sizeof copy) return false;
    memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != text.length) return false;
    *value = strtod(copy, &end);
    return !*end && fabs(*value) < LARGEST_REAL;
}
