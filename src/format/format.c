#include "format/format.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "format/callgrind/callgrind.h"
#include "format/common/text.h"
#include "format/csv/csv.h"
#include "format/firefox/firefox.h"
#include "format/folded/folded.h"
#include "format/jlprof/jlprof.h"
#include "format/julia_print/julia_print.h"
#include "format/perf/perf.h"
#include "format/pprof/pprof.h"
#include "format/pstats/pstats.h"
#include "format/settings.h"
#include "format/speedscope/speedscope.h"
#include "format/svg/svg.h"
#include "format/trace/trace.h"
#include "format/tracy/tracy.h"
#include "format/unsupported.h"
#include "format/v8/cpuprofile.h"
#include "format/v8/heapprofile.h"
#include "format/wrapper.h"
#include "os/file.h"
#include "os/out_of_memory.h"
#include "query/filter/dependencies.h"
#include "store/store.h"

enum { SHORT_START = 1 << 20, LONGER_START = 16 << 20 };
enum { TIMELINE = LC_WRITES_ROWS | LC_WRITES_TIMES | LC_WRITES_UNSIGNED };

/* Readers are tried in order: magic numbers, then JSON, then pprof, whose strings could pass for a text, then texts. */
static const lc_file_format formats[] = {
    {"lcp", lc_store_recognises, lc_store_read, NULL, 0},
    {"perf.data", lc_is_perf_data, lc_read_perf_data, NULL, 0},
    {"tracy", lc_is_saved_tracy, lc_read_saved_tracy, NULL, 0},
    {"pstats", lc_is_pstats, lc_read_pstats, NULL, 0},
    {"jlprof", lc_is_jlprof, lc_read_jlprof, NULL, 0},
    {"speedscope", lc_is_speedscope, lc_read_speedscope, lc_write_speedscope, TIMELINE},
    {"cpuprofile", lc_is_cpuprofile, lc_read_cpuprofile, NULL, 0},
    {"heapprofile", lc_is_heapprofile, lc_read_heapprofile, NULL, 0},
    {"trace", lc_is_trace, lc_read_trace, lc_write_trace, TIMELINE},
    {LC_FIREFOX, lc_is_firefox, lc_read_firefox, lc_write_firefox, TIMELINE},
    {"pprof", lc_is_pprof, lc_read_pprof, lc_write_pprof, LC_WRITES_ROWS | LC_WRITES_BINARY},
    {"tracy-csvexport", lc_is_tracy_csv, lc_read_tracy_csv, NULL, 0},
    {"callgrind", lc_is_callgrind, lc_read_callgrind, lc_write_callgrind,
     LC_WRITES_ROWS | LC_WRITES_UNSIGNED | LC_WRITES_CALLS},
    {"Profile.print", lc_is_julia_print, lc_read_julia_print, NULL, 0},
    {"perf script", lc_is_perf_script, lc_read_perf_script, NULL, 0},
    {"folded", lc_is_folded, lc_read_folded, lc_write_folded, 0},
    {"csv", NULL, NULL, lc_write_csv, LC_WRITES_ROWS | LC_WRITES_CALLS},
    {"svg", NULL, NULL, lc_write_svg, 0},
};

const lc_file_format *lc_file_format_at(size_t index) {
    return index < LC_COUNT_OF(formats) ? &formats[index] : NULL;
}

const lc_file_format *lc_writable_format(size_t index) {
    const lc_file_format *format;
    for (size_t i = 0; (format = lc_file_format_at(i)); i++)
        if (format->write && index-- == 0) break;
    return format;
}

static const lc_file_format *format_of(lc_text contents) {
    const lc_unsupported_format *other = lc_find_unsupported_format(contents);
    if (other && lc_is_sure_mark(other)) return NULL;
    for (size_t i = 0; i < LC_COUNT_OF(formats); i++) {
        if (!formats[i].read || !formats[i].recognises(contents.text, contents.length)) continue;
        /* Folded stacks have no mark of their own, so any other tool's outweighs their looks. */
        return other && formats[i].read == lc_read_folded ? NULL : &formats[i];
    }
    return NULL;
}

static bool refuse(const char *name, lc_text contents, lc_error *error) {
    const lc_unsupported_format *other = lc_find_unsupported_format(contents);
    if (other) return lc_fail(error, "cannot read %s: it is %s. %s", name, other->name, other->advice);
    return lc_fail(error, "%s is not a profile in a known format. Record one with: linecost run COMMAND", name);
}

/* How much of a file must be seen to know its format, given a start that has not told it. A JSON object may have other
   keys before the telling one, and a trace's may be of any size. One folded stack may be very long. */
static size_t length_to_recognise(lc_text start) {
    static const char *const long_keys[] = {"\"metadata\"", "\"systemTraceEvents\"", "\"stackFrames\"", "\"samples\""};
    if (lc_find_unsupported_format(start)) return 0;
    size_t first = 0;
    while (first < start.length && isspace((unsigned char)start.text[first])) first++;
    bool is_object = first < start.length && start.text[first] == '{';
    for (size_t i = 0; is_object && i < LC_COUNT_OF(long_keys); i++)
        if (lc_text_find(start, long_keys[i])) return SIZE_MAX;
    return is_object || !memchr(start.text, '\n', start.length) ? LONGER_START : 0;
}

/* Refuses a large file before the rest is read or unpacked. If `length` bytes do not settle that, it is raised. */
static bool check_start(const char *name, lc_text bytes, size_t *length, lc_error *error) {
    lc_unwrapped start = lc_unwrap_start(bytes, *length);
    /* A start that is much shorter is all there is. UTF-16 alone may halve it. */
    bool fine = start.contents.length < *length / 4 || format_of(start.contents);
    size_t needed = fine ? SIZE_MAX : length_to_recognise(start.contents);
    fine = needed > *length || refuse(name, start.contents, error);
    *length = needed;
    LC_ARRAY_FREE(start.storage);
    return fine;
}

static bool read_as(const lc_file_format *format, lc_profile *profile, const char *name, lc_text contents,
                    lc_error *error) {
    if (!contents.length) return lc_fail(error, "%s is empty. Record a profile with: linecost run COMMAND", name);
    if (!format) return refuse(name, contents, error);
    /* Only our own file says whether it is complete. */
    if (format->read != lc_store_read) {
        profile->info.complete = true;
        profile->info.origin = lc_profile_intern(profile, format->name);
    }
    return format->read(profile, contents.text, contents.length, error) ||
           lc_fail(error, "cannot read %s as %s: %s", name, format->name, error->message);
}

const lc_file_format *lc_read_profile(lc_profile *profile, const char *name, lc_text contents, lc_error *error) {
    for (size_t length = SHORT_START; length != SIZE_MAX;)
        if (!check_start(name, contents, &length, error)) return NULL;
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
    int fd;
    lc_profile *profile;
    lc_buffer contents;
} input_file;

static lc_text contents_of(const input_file *file) {
    return (lc_text){file->contents.items, file->contents.count};
}

static bool read_contents(input_file *file, lc_error *error) {
    if (faccessat(file->fd, "data.0", F_OK, 0) == 0 || faccessat(file->fd, "kcore_dir", F_OK, 0) == 0)
        return lc_fail(error,
                       "cannot read %s: it is a folder from perf record. Use: perf script -i FOLDER -F +pid,+srcline "
                       "--full-source-path | linecost top -",
                       file->name);
    for (size_t length = SHORT_START; length != SIZE_MAX;) {
        if (!lc_read_up_to(file->fd, file->name, length, &file->contents, error)) return false;
        if (file->contents.count < length) return true;
        if (!check_start(file->name, contents_of(file), &length, error)) return false;
    }
    return lc_read_all(file->fd, file->name, LC_LARGEST_FILE, &file->contents, error);
}

static bool load(void *context, lc_error *error) {
    input_file *file = context;
    if (!read_contents(file, error) || !lc_read_profile(file->profile, file->name, contents_of(file), error))
        return false;
    for (lc_frame_id id = 1; id < file->profile->frames.count; id++) lc_note_project(file->profile, id);
    return lc_apply_settings(file->profile, file->path, error);
}

lc_profile *lc_load_profile(const char *path, bool totals_only, lc_error *error) {
    bool piped = strcmp(path, "-") == 0;
    input_file file = {piped ? NULL : path, piped ? "standard input" : path, .profile = lc_profile_new()};
    file.profile->samples.totals_only = totals_only;
    file.fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool loaded = file.fd >= 0 ? lc_attempt(load, &file, file.name, error)
                               : lc_fail(error, "cannot open %s: %s", path, strerror(errno));
    if (!piped && file.fd >= 0) close(file.fd);
    LC_ARRAY_FREE(file.contents);
    if (loaded) return file.profile;
    lc_profile_free(file.profile);
    return NULL;
}
