/* Interned strings: equal texts have equal ids, and id 0 is the empty string. A zeroed table is empty.
   The table owns the texts, which are terminated and never move. */
#ifndef LC_BASE_STRINGS_H
#define LC_BASE_STRINGS_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/index.h"

typedef uint32_t lc_string;

typedef struct {
    const char *text;
    size_t length;
} lc_text;

/* NULL counts as the empty text. */
static inline lc_text lc_text_of(const char *text) {
    return text ? (lc_text){text, strlen(text)} : (lc_text){"", 0};
}

/* Whether it can be part of a name in source code. Any byte of a letter outside ASCII can. */
static inline bool lc_is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

typedef struct {
    LC_ARRAY(lc_text) texts;
    lc_index index;
    lc_arena arena;
} lc_strings;

lc_string lc_intern_bytes(lc_strings *strings, const char *text, size_t length);
/* NULL counts as the empty string. */
lc_string lc_intern(lc_strings *strings, const char *text);
/* The id of a text that is already there, or else 0. */
lc_string lc_strings_find(const lc_strings *strings, const char *text, size_t length);
void lc_strings_free(lc_strings *strings);

static inline lc_text lc_strings_get(const lc_strings *strings, lc_string id) {
    return id ? strings->texts.items[id] : (lc_text){"", 0};
}

/* One more than the largest id. */
static inline size_t lc_strings_count(const lc_strings *strings) {
    return LC_MAX(strings->texts.count, (size_t)1);
}

bool lc_starts_with(const char *text, const char *prefix);
bool lc_ends_with(const char *text, const char *suffix);
/* The part of a path after its last slash. */
const char *lc_base_name(const char *path);

#endif
