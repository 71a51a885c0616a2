#include "query/source_files.h"

#include <string.h>

#include "query/causes/classifier.h"

/* Apart from those that the runtimes claim. */
static const struct {
    const char *extensions;
    lc_language language;
} languages[] = {
    {".c", LC_LANGUAGE_C},
    {".cc .cpp .cxx .C .hh .hpp", LC_LANGUAGE_CPP},
    {".f .f90 .f95 .f03 .f08 .F .F90 .F95 .F03 .F08", LC_LANGUAGE_FORTRAN},
    {".rs", LC_LANGUAGE_RUST},
    {".h .H .cu .go .java .js .lua .mjs .php .py .rb .ts .zig", LC_LANGUAGE_UNKNOWN},
};

static bool find_language(lc_text path, uint32_t *language) {
    char extension[8] = "";
    size_t length = 1;
    while (length < sizeof extension && length <= path.length && path.text[path.length - length] != '.') length++;
    if (length == sizeof extension || length > path.length) return false;
    memcpy(extension, path.text + path.length - length, length);
    const lc_runtime_rules *runtime = lc_runtime_of_source(extension);
    if (runtime) *language = runtime->language;
    for (size_t i = 0; !runtime && i < LC_COUNT_OF(languages); i++) {
        if (!lc_matches_any(languages[i].extensions, extension)) continue;
        *language = languages[i].language;
        return true;
    }
    return runtime;
}

bool lc_is_source_name(lc_text path) {
    uint32_t language;
    return find_language(path, &language);
}

uint32_t lc_language_of_source(const char *path) {
    uint32_t language = LC_LANGUAGE_UNKNOWN;
    find_language(lc_text_of(path), &language);
    return language;
}
