#include "answer/json.h"

#include <math.h>
#include <string.h>

#include "view/wording/utf8.h"

enum { FLUSH_BYTES = 1 << 16 };

/* Whoever owns the stream checks it for errors at the end. */
static void flush(lc_json_writer *json) {
    (void)fwrite(json->text.items, 1, json->text.count, json->stream);
    json->text.count = 0;
}

static void add_character(lc_json_writer *json, uint32_t code, lc_text bytes) {
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *escape = code < 0x80 ? strchr(escaped, (int)code) : NULL;
    bool is_hidden = json->for_display && lc_is_control(code) && code != '\t';
    if (is_hidden || lc_is_unfit_for_json(code))
        lc_buffer_add_text(&json->text, code == '\n' ? " " : LC_REPLACEMENT_TEXT);
    else if (escape)
        lc_buffer_add(&json->text, (char[]){'\\', letters[escape - escaped]}, 2);
    else if (code < 0x20)
        lc_buffer_format(&json->text, "\\u%04X", code);
    else
        lc_buffer_add(&json->text, bytes.text, bytes.length);
}

static void quote(lc_json_writer *json, const char *text) {
    LC_PUSH(json->text, '"');
    while (*text) {
        const char *start = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') text++;
        if (text > start) {
            lc_buffer_add(&json->text, start, (size_t)(text - start));
        } else {
            uint32_t code = lc_utf8_next(&text);
            add_character(json, code, (lc_text){start, (size_t)(text - start)});
        }
    }
    LC_PUSH(json->text, '"');
}

/* Writes what goes before a value, and returns where that goes. */
static lc_buffer *start_value(lc_json_writer *json, const char *name) {
    if (json->stream && json->text.count >= FLUSH_BYTES) flush(json);
    if (json->follows_value) LC_PUSH(json->text, ',');
    if (name) {
        quote(json, name);
        LC_PUSH(json->text, ':');
    }
    json->follows_value = true;
    return &json->text;
}

lc_json_writer lc_json_begin(FILE *stream) {
    lc_json_writer json = {.stream = stream};
    lc_json_open(&json, NULL, '{');
    return json;
}

void lc_json_end(lc_json_writer *json) {
    lc_buffer_add_text(&json->text, "}\n");
    flush(json);
    LC_ARRAY_FREE(json->text);
}

void lc_json_open(lc_json_writer *json, const char *name, char bracket) {
    lc_buffer_add(start_value(json, name), &bracket, 1);
    json->follows_value = false;
}

void lc_json_close(lc_json_writer *json, char bracket) {
    lc_buffer_add(&json->text, &bracket, 1);
    json->follows_value = true;
}

void lc_json_text(lc_json_writer *json, const char *name, const char *text) {
    lc_buffer *out = start_value(json, name);
    if (text)
        quote(json, text);
    else
        lc_buffer_add_text(out, "null");
}

void lc_json_string(lc_json_writer *json, const char *name, const lc_profile *profile, lc_string id) {
    lc_json_text(json, name, id ? lc_profile_text(profile, id) : NULL);
}

/* printf takes many times as long, and most numbers are whole. */
static void add_whole_number(lc_buffer *out, double number) {
    char digits[24], *end = digits + sizeof digits, *at = end;
    for (uint64_t rest = (uint64_t)fabs(number); rest || at == end; rest /= 10) *--at = (char)('0' + rest % 10);
    if (number < 0) *--at = '-';
    lc_buffer_add(out, at, (size_t)(end - at));
}

void lc_json_number(lc_json_writer *json, const char *name, double number) {
    if (!isfinite(number))
        lc_json_text(json, name, NULL);
    else if (number == floor(number) && fabs(number) < 9e18)
        add_whole_number(start_value(json, name), number);
    else
        lc_buffer_format(start_value(json, name), "%.17g", number);
}

void lc_json_known(lc_json_writer *json, const char *name, double number) {
    lc_json_number(json, name, number == 0 ? NAN : number);
}

void lc_json_flag(lc_json_writer *json, const char *name, bool flag) {
    lc_buffer_add_text(start_value(json, name), flag ? "true" : "false");
}
