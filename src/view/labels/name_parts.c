#include "view/labels/name_parts.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

static bool is_in_part(char letter) {
    return isalnum((unsigned char)letter) || letter & 0x80;
}

static bool starts_word(const char *name, size_t at) {
    if (!at) return true;
    return is_in_part(name[at]) &&
           (!is_in_part(name[at - 1]) || (isupper((unsigned char)name[at]) && islower((unsigned char)name[at - 1])));
}

/* Steps back to the start of the word before `*at`, and returns the hash of the ending from there. */
static uint64_t add_word(const char *name, size_t *at, uint64_t hash) {
    size_t end = *at;
    while (!starts_word(name, --*at)) continue;
    return lc_hash_word(hash + 1) ^ lc_hash_bytes(name + *at, end - *at);
}

void lc_add_name_endings(lc_name_endings *endings, const char *name) {
    uint64_t hash = 0;
    for (size_t at = strlen(name); at;) ++*lc_map_at(&endings->counts, hash = add_word(name, &at, hash));
}

void lc_name_endings_free(lc_name_endings *endings) {
    lc_map_free(&endings->counts);
}

/* After the last `::`, `.` or `/` outside brackets. A file keeps its extension and its line, and Go's `f.func1` and
   gcc's `f.part.0` keep their `f`. */
static size_t start_of_bare_name(const char *name) {
    static const char *const suffixes[] = {"func", "gowrap", "deferwrap", "part.", "isra.", "cold", "constprop."};
    size_t start = 0;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth = LC_MAX(depth + (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL), 0);
        if (depth || !at[1] || at[1] == ':') continue;
        bool separates = *at == '/' || (*at == ':' && at > name && at[-1] == ':');
        if (*at == '.') {
            separates = !isdigit((unsigned char)at[1]) && strcspn(at + 1, ":") > 3;
            for (size_t i = 0; i < LC_COUNT_OF(suffixes); i++)
                separates &= strncmp(at + 1, suffixes[i], strlen(suffixes[i])) != 0;
        }
        if (separates) start = (size_t)(at + 1 - name);
    }
    return start;
}

lc_name_parts lc_split_name(const lc_name_endings *endings, const char *name) {
    size_t bare = start_of_bare_name(name), telling = strlen(name);
    for (uint64_t hash = 0; telling;) {
        hash = add_word(name, &telling, hash);
        if (!endings || lc_map_get(&endings->counts, hash) <= 1) break;
    }
    return (lc_name_parts){(uint32_t)LC_MIN(bare, telling), (uint32_t)LC_MAX(bare, telling)};
}
