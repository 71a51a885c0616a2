#include "base/strings.h"

#include <string.h>

#include "base/hash.h"

static lc_string find(const lc_strings *strings, const char *text, size_t length, uint64_t hash) {
    lc_index_search search = lc_index_start(hash);
    for (lc_string id; (id = lc_index_next(&strings->index, &search));) {
        lc_text known = strings->texts.items[id];
        if (known.length == length && memcmp(known.text, text, length) == 0) return id;
    }
    return 0;
}

lc_string lc_strings_find(const lc_strings *strings, const char *text, size_t length) {
    return length ? find(strings, text, length, lc_hash_bytes(text, length)) : 0;
}

lc_string lc_intern_bytes(lc_strings *strings, const char *text, size_t length) {
    if (!length) return 0;
    uint64_t hash = lc_hash_bytes(text, length);
    lc_string id = find(strings, text, length, hash);
    if (id) return id;
    if (!strings->texts.count) LC_PUSH(strings->texts, (lc_text){"", 0});
    id = (lc_string)strings->texts.count;
    lc_text copy = {lc_arena_text(&strings->arena, text, length), length};
    LC_PUSH(strings->texts, copy);
    lc_index_add(&strings->index, hash, id);
    return id;
}

lc_string lc_intern(lc_strings *strings, const char *text) {
    return text ? lc_intern_bytes(strings, text, strlen(text)) : 0;
}

void lc_strings_free(lc_strings *strings) {
    LC_ARRAY_FREE(strings->texts);
    lc_index_free(&strings->index);
    lc_arena_free(&strings->arena);
}

bool lc_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool lc_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && memcmp(text + length - tail, suffix, tail) == 0;
}

const char *lc_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
