#include "ui/text/json_fields.h"

#include <math.h>

#include "base/buffer.h"
#include "view/wording/utf8.h"

/* yajl escapes the control characters of ASCII, and would pass on the others, and bytes that are not UTF-8. */
void lc_json_valid_text(yajl_gen json, const char *text) {
    lc_buffer valid = {0};
    while (*text) {
        const char *start = text;
        uint32_t code = lc_utf8_next(&text);
        if (code == LC_BAD_CHARACTER || (code >= 0x7f && lc_is_control(code)))
            lc_buffer_add_text(&valid, "\xef\xbf\xbd");
        else
            lc_buffer_add(&valid, start, (size_t)(text - start));
    }
    yajl_gen_string(json, (const unsigned char *)lc_buffer_text(&valid), valid.count);
    LC_ARRAY_FREE(valid);
}

void lc_json_text_field(yajl_gen json, const char *name, const char *text) {
    lc_json_key(json, name);
    if (text)
        lc_json_valid_text(json, text);
    else
        yajl_gen_null(json);
}

void lc_json_string_field(yajl_gen json, const char *name, const lc_profile *profile, lc_string id) {
    lc_json_text_field(json, name, id ? lc_profile_text(profile, id) : NULL);
}

void lc_json_figure(yajl_gen json, double number) {
    if (!isfinite(number))
        yajl_gen_null(json);
    else if (number == floor(number) && fabs(number) < 9e18)
        yajl_gen_integer(json, (long long)number);
    else
        yajl_gen_double(json, number);
}

void lc_json_number_field(yajl_gen json, const char *name, double number) {
    lc_json_figure(lc_json_key(json, name), number);
}

void lc_json_known_field(yajl_gen json, const char *name, double number) {
    lc_json_number_field(json, name, number == 0 ? NAN : number);
}

void lc_json_end_view(yajl_gen json, FILE *stream) {
    yajl_gen_array_close(json);
    lc_json_end_document(json, stream);
}
