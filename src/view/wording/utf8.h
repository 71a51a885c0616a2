/* UTF-8, whatever the locale: names and source come from other programs and other machines. */
#ifndef LC_VIEW_WORDING_UTF8_H
#define LC_VIEW_WORDING_UTF8_H

#include <stdbool.h>
#include <stdint.h>

enum { LC_BAD_CHARACTER = 0xfffd };
#define LC_REPLACEMENT_TEXT "\xef\xbf\xbd"

/* Steps over one character of a terminated text. A byte that starts none is LC_BAD_CHARACTER. */
uint32_t lc_utf8_next(const char **text);

/* Whether a terminal would act on the character, or let it reorder the text around it. */
static inline bool lc_is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* JSON has escapes for the control characters of ASCII. The others, and bad bytes, become U+FFFD. */
static inline bool lc_is_unfit_for_json(uint32_t code) {
    return code == LC_BAD_CHARACTER || (code >= 0x7f && lc_is_control(code));
}

#endif
