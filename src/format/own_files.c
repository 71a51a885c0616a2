#include "format/own_files.h"

#include <ctype.h>
#include <string.h>
#include <zlib.h>

#include "base/strings.h"
#include "format/folded/folded.h"
#include "format/pprof/pprof.h"

/* The first holds the deepest stack on one line. */
enum { START_BYTES = 4 << 20, MARK_WITHIN = 4096 };

static const struct {
    const char *start, *mark;
} signatures[] = {
    {"<!doctype html>\n<html lang=\"en\" data-mode=", ""},
    {"<?xml", "g:hover rect{"},
    {"# callgrind format\n", "\ncreator: linecost "},
    {"started,host,rank,pid,", ""},
    {"{\"traceEvents\":[{\"ph\":\"", ""},
    {"{\"traceEvents\":[]", ""},
    {"{", "\":\"linecost"},
};

static bool has_signature(const char *text, size_t length) {
    for (size_t i = 0; i < LC_COUNT_OF(signatures); i++)
        if (lc_starts_with(text, signatures[i].start) &&
            memmem(text, LC_MIN(length, (size_t)MARK_WITHIN), signatures[i].mark, strlen(signatures[i].mark)))
            return true;
    return false;
}

/* The reader forgives stray lines, as a program's source may have, but we write none. */
static bool is_folded(const char *text, size_t length, bool expects_folded) {
    if (isdigit((unsigned char)*text) || !lc_is_folded(text, length)) return false;
    for (const char *end = text; (end = strchr(end + 1, '\n'));)
        if (!isdigit((unsigned char)end[-1])) return false;
    return expects_folded || strchr(text, ';');
}

bool lc_is_own_export(const char *path, bool expects_folded) {
    gzFile file = gzopen(path, "rbe");
    if (!file) return false;
    char *text = lc_alloc(START_BYTES + 1, 1);
    int got = gzread(file, text, START_BYTES);
    size_t length = (size_t)LC_MAX(got, 0);
    bool is_own =
        got >= 0 && (gzdirect(file) ? !length || has_signature(text, length) || is_folded(text, length, expects_folded)
                                    : lc_is_pprof(text, length));
    gzclose(file);
    free(text);
    return is_own;
}
