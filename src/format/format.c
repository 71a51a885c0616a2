#include "format/format.h"

#include <string.h>
#include <unistd.h>

#include "format/folded.h"
#include "os/file.h"
#include "store/store.h"

#define LARGEST_FILE ((size_t)8 << 30)

static const lc_file_format formats[] = {
    {"lcp", lc_store_recognises, lc_store_read, NULL},
    {"folded", NULL, NULL, lc_write_folded},
};

const lc_file_format *lc_writable_format(size_t index) {
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++)
        if (formats[i].write && index-- == 0) return &formats[i];
    return NULL;
}

static bool read_contents(lc_profile *profile, const char *name, const lc_buffer *contents, lc_error *error) {
    if (!contents->count) return lc_fail(error, "%s is empty. Record a profile with: linecost run COMMAND", name);
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++) {
        if (!formats[i].read || !formats[i].recognises(contents->items, contents->count)) continue;
        return formats[i].read(profile, contents->items, contents->count, error) ||
               lc_fail(error, "cannot read %s: %s", name, error->message);
    }
    return lc_fail(error, "%s is not a profile in a known format. Record one with: linecost run COMMAND", name);
}

lc_profile *lc_load_profile(const char *path, bool totals_only, lc_error *error) {
    bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "standard input" : path;
    lc_profile *profile = lc_profile_new();
    profile->samples.totals_only = totals_only;
    lc_buffer contents = {0};
    bool loaded = piped ? lc_read_all(STDIN_FILENO, name, LARGEST_FILE, &contents, error)
                        : lc_read_file(path, LARGEST_FILE, &contents, error);
    loaded = loaded && read_contents(profile, name, &contents, error);
    LC_ARRAY_FREE(contents);
    if (loaded) return profile;
    lc_profile_free(profile);
    return NULL;
}
