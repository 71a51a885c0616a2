#include "format/format.h"

#include <string.h>
#include <unistd.h>

#include "format/callgrind_reader.h"
#include "format/cpuprofile.h"
#include "format/firefox/firefox.h"
#include "format/folded.h"
#include "format/folded_reader.h"
#include "format/jlprof.h"
#include "format/julia_print.h"
#include "format/perf_script.h"
#include "format/pprof.h"
#include "format/pstats/pstats.h"
#include "format/settings.h"
#include "format/speedscope_reader.h"
#include "format/text.h"
#include "format/trace_reader.h"
#include "format/tracy/tracy.h"
#include "format/wrapper.h"
#include "format/writers.h"
#include "os/file.h"
#include "os/out_of_memory.h"
#include "query/dependencies.h"
#include "store/store.h"

enum { TIMELINE = LC_WRITES_ROWS | LC_WRITES_TIMES | LC_WRITES_UNSIGNED };

/* Readers are tried in order: magic numbers, then JSON, then pprof, whose strings could pass for a text, then texts. */
static const lc_file_format formats[] = {
    {"lcp", lc_store_recognises, lc_store_read, NULL, 0},
    {"perf.data", lc_perf_data_recognises, lc_read_perf_data, NULL, 0},
    {"tracy", lc_is_saved_tracy, lc_read_saved_tracy, NULL, 0},
    {"pstats", lc_is_pstats, lc_read_pstats, NULL, 0},
    {"jlprof", lc_is_jlprof, lc_read_jlprof, NULL, 0},
    {"speedscope", lc_is_speedscope, lc_read_speedscope, lc_write_speedscope, TIMELINE},
    {"cpuprofile", lc_is_cpuprofile, lc_read_cpuprofile, NULL, 0},
    {"trace", lc_is_trace, lc_read_trace, lc_write_trace, TIMELINE},
    {LC_FIREFOX, lc_is_firefox, lc_read_firefox, lc_write_firefox, TIMELINE},
    {"pprof", lc_pprof_recognises, lc_read_pprof, lc_write_pprof, LC_WRITES_ROWS | LC_WRITES_BINARY},
    {"tracy-csvexport", lc_is_tracy_csv, lc_read_tracy_csv, NULL, 0},
    {"callgrind", lc_callgrind_recognises, lc_read_callgrind, lc_write_callgrind,
     LC_WRITES_ROWS | LC_WRITES_UNSIGNED | LC_WRITES_CALLS},
    {"Profile.print", lc_julia_print_recognises, lc_read_julia_print, NULL, 0},
    {"perf script", lc_perf_script_recognises, lc_read_perf_script, NULL, 0},
    {"folded", lc_folded_recognises, lc_read_folded, lc_write_folded, 0},
    {"csv", NULL, NULL, lc_write_csv, LC_WRITES_ROWS | LC_WRITES_CALLS},
    {"svg", NULL, NULL, lc_write_svg, 0},
};

const lc_file_format *lc_writable_format(size_t index) {
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++)
        if (formats[i].write && index-- == 0) return &formats[i];
    return NULL;
}

const lc_file_format *lc_readable_format(size_t index) {
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++)
        if (formats[i].read && index-- == 0) return &formats[i];
    return NULL;
}

static const lc_file_format *format_of(lc_text contents) {
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++)
        if (formats[i].read && formats[i].recognises(contents.text, contents.length)) return &formats[i];
    return NULL;
}

static bool read_as(const lc_file_format *format, lc_profile *profile, const char *name, lc_text contents,
                    lc_error *error) {
    if (!contents.length) return lc_fail(error, "%s is empty. Record a profile with: linecost run COMMAND", name);
    if (!format)
        return lc_fail(error, "%s is not a profile in a known format. Record one with: linecost run COMMAND", name);
    /* Only our own file says whether it is complete. */
    if (format->read != lc_store_read) {
        profile->info.complete = true;
        profile->info.origin = lc_profile_intern(profile, format->name);
    }
    return format->read(profile, contents.text, contents.length, error) ||
           lc_fail(error, "cannot read %s as %s: %s", name, format->name, error->message);
}

const lc_file_format *lc_read_profile(lc_profile *profile, const char *name, lc_text contents, lc_error *error) {
    lc_unwrapped inner;
    if (!lc_unwrap(contents, LC_UNWRAP_LIMITS, &inner, error)) {
        lc_error_set(error, "cannot read %s: %s", name, error->message);
        return NULL;
    }
    const lc_file_format *format = inner.contents.length ? format_of(inner.contents) : NULL;
    bool read = read_as(format, profile, name, inner.contents, error);
    if (inner.damaged && read) lc_import_damage(profile, "The file is cut or damaged (%s).", inner.damage.message);
    if (inner.damaged && !read) lc_error_set(error, "cannot read %s: %s", name, inner.damage.message);
    LC_ARRAY_FREE(inner.storage);
    return read ? format : NULL;
}

typedef struct {
    const char *path, *name; /* the path is NULL for standard input */
    lc_profile *profile;
    lc_buffer contents;
} loading;

static bool load(void *context, lc_error *error) {
    loading *file = context;
    bool is_read = file->path ? lc_read_file(file->path, LC_LARGEST_FILE, &file->contents, error)
                              : lc_read_all(STDIN_FILENO, file->name, LC_LARGEST_FILE, &file->contents, error);
    if (!is_read ||
        !lc_read_profile(file->profile, file->name, (lc_text){file->contents.items, file->contents.count}, error))
        return false;
    for (lc_frame_id id = 1; id < file->profile->frames.count; id++) lc_note_project(file->profile, id);
    return lc_apply_settings(file->profile, file->path, error);
}

lc_profile *lc_load_profile(const char *path, bool totals_only, lc_error *error) {
    bool piped = strcmp(path, "-") == 0;
    loading file = {piped ? NULL : path, piped ? "standard input" : path, .profile = lc_profile_new()};
    file.profile->samples.totals_only = totals_only;
    bool loaded = lc_attempt(load, &file, file.name, error);
    LC_ARRAY_FREE(file.contents);
    if (loaded) return file.profile;
    lc_profile_free(file.profile);
    return NULL;
}
