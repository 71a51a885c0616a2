#include "format/trace/args.h"

#include <math.h>

#include "format/trace/span_writer.h"

enum { LONGEST_WORD = 64, COLOR_DIGITS = 6 };

static bool key_is(const lc_json_value *value, const char *name) {
    return value->key.length == strlen(name) && memcmp(value->key.text, name, value->key.length) == 0;
}

static bool read_number(const char *word, double *number) {
    char *end;
    *number = strtod(word, &end);
    return end != word && !*end && isfinite(*number);
}

void lc_trace_take_argument(lc_trace_args *details, lc_profile *profile, lc_strings *words, const lc_json_value *value,
                            bool may_count) {
    char word[LONGEST_WORD] = "";
    if (value->text.length < sizeof word) memcpy(word, value->text.text, value->text.length);
    double number;
    if (may_count && read_number(word, &number)) {
        lc_trace_counter count = {lc_intern_bytes(words, value->key.text, value->key.length), number};
        LC_PUSH(details->counts, count);
    }
    if (key_is(value, "size") && read_number(word, &number)) lc_span_set_size(&details->span, number);
    if (key_is(value, "span")) details->kind_flags = lc_trace_span_flags(word);
    if (key_is(value, "left_open")) details->span.flags |= LC_SPAN_LEFT_OPEN;
    if (key_is(value, "color") && *word == '#' && strspn(word + 1, "0123456789abcdefABCDEF") == COLOR_DIGITS)
        lc_span_set_color(&details->span, (uint32_t)strtoul(word + 1, NULL, 16));
    /* clang says `detail`. */
    if (!profile->samples.totals_only && (key_is(value, "text") || key_is(value, "detail") || key_is(value, "message")))
        details->span.text = lc_import_text(profile, value->text);
}
