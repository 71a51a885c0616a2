#include "ui/html/page.h"

#include <errno.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/file.h"
#include "query/diff/line_match.h"
#include "store/store.h"

enum { GZIP_LEVEL = 4 };

extern const char lc_page_text[]; /* web/embed.c */

bool lc_page_is_built(lc_error *error) {
    return *lc_page_text || lc_fail(error, "this linecost was built without the browser's page. Install npm, clang, "
                                           "lld, wasi-libc and libclang-rt-dev-wasm32, and run make again");
}

static bool add_gzip(lc_buffer *bytes, const lc_buffer *plain, lc_error *error) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
    if (!compressor) return lc_fail(error, "out of memory");
    size_t room = libdeflate_gzip_compress_bound(compressor, plain->count);
    LC_RESERVE(*bytes, bytes->count + room);
    bytes->count += libdeflate_gzip_compress(compressor, plain->items, plain->count, bytes->items + bytes->count, room);
    libdeflate_free_compressor(compressor);
    return true;
}

bool lc_page_encode(const lc_profile *profile, lc_buffer *bytes, lc_error *error) {
    static const char name[] = "the page's profile";
    int fd = memfd_create("page", MFD_CLOEXEC);
    if (fd < 0) return lc_fail(error, "cannot make room for %s: %s", name, strerror(errno));
    lc_store_writer *writer = lc_store_writer_new(fd, name, error);
    if (writer) lc_store_writer_spare_compression(writer);
    bool fine = writer && lc_store_append(writer, profile, &profile->samples, error);
    lc_store_writer_free(writer);
    (void)lseek(fd, 0, SEEK_SET);
    lc_buffer plain = {0};
    fine = fine && lc_read_all(fd, name, INT32_MAX, &plain, error) && add_gzip(bytes, &plain, error);
    LC_ARRAY_FREE(plain);
    close(fd);
    return fine;
}

/* What is left as it is means nothing to a URL or to HTML. */
static void add_escaped(lc_buffer *field, const char *text) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.:/";
    for (; *text; text++) lc_buffer_format(field, strchr(plain, *text) ? "%c" : "%%%02X", (unsigned char)*text);
}

static void write_field(FILE *stream, const char *name, const char *value) {
    lc_buffer escaped = {0};
    add_escaped(&escaped, value);
    (void)fprintf(stream, "&amp;%s=%s", name, lc_buffer_text(&escaped));
    LC_ARRAY_FREE(escaped);
}

/* As a field: the path, and the new number of each line, with dots between. */
static void add_moved_lines(lc_buffer *moved, const char *path, const lc_source *source, const lc_buffer *disk) {
    lc_lines then = lc_split_lines(source->text, source->length), now = lc_split_lines(disk->items, disk->count);
    uint32_t *numbers = lc_match_lines(&then, &now);
    lc_buffer_add_text(moved, "&amp;");
    add_escaped(moved, path);
    for (uint32_t line = 1; line <= then.count; line++)
        lc_buffer_format(moved, "%c%u", line == 1 ? '=' : '.', lc_line_to_open(numbers, line));
    free(numbers);
    LC_ARRAY_FREE(then);
    LC_ARRAY_FREE(now);
}

void lc_page_find_moved_lines(const lc_profile *profile, lc_buffer *moved) {
    lc_buffer disk = {0};
    for (size_t i = 0; i < profile->sources.count; i++) {
        const lc_source *source = &profile->sources.items[i];
        const char *path = lc_profile_text(profile, source->path);
        disk.count = 0;
        if (*path == '/' && lc_read_source_file(path, &disk) && strcmp(lc_buffer_text(&disk), source->text) != 0)
            add_moved_lines(moved, path, source, &disk);
    }
    LC_ARRAY_FREE(disk);
}

static void write_state(FILE *stream, const lc_query *query) {
    if (query->metric) write_field(stream, "metric", query->metric);
    if (query->all) write_field(stream, "all", "1");
    for (size_t i = 0; i < query->filters.count; i++)
        write_field(stream, lc_filter_name(query->filters.items[i].kind), query->filters.items[i].text);
    if (query->by_time) (void)fprintf(stream, "&amp;time=%.9g:", (double)query->from / 1e9);
    if (query->by_time && query->to != INT64_MAX) (void)fprintf(stream, "%.9g", (double)query->to / 1e9);
}

/* As base 64, in an element that is not run: no name in it can end the element, and no parser looks at it. */
static void write_profile(FILE *stream, const lc_buffer *profile) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    (void)fputs("<script type=\"application/x-linecost\">", stream);
    for (size_t at = 0; at < profile->count; at += 3) {
        uint8_t bytes[3] = {0};
        size_t count = LC_MIN(profile->count - at, sizeof bytes);
        memcpy(bytes, profile->items + at, count);
        uint32_t bits = (uint32_t)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
        for (size_t i = 0; i < 4; i++)
            (void)putc_unlocked(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
    (void)fputs("</script>\n", stream);
}

void lc_page_write(FILE *stream, const lc_page *page) {
    static const struct {
        const char *name, *reach;
    } modes[] = {[LC_PAGE_REPORT] = {"report", "'none'"},
                 [LC_PAGE_VIEWER] = {"viewer", "*"},
                 [LC_PAGE_SERVED] = {"served", "'self'"}};
    (void)fprintf(stream,
                  "<!doctype html>\n<html lang=\"en\" data-mode=\"%s\">\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"connect-src %s\">\n%s<body data-state=\"",
                  modes[page->mode].name, modes[page->mode].reach, lc_page_text);
    if (page->query) write_state(stream, page->query);
    if (page->moved && page->moved->count)
        (void)fprintf(stream, "\" data-moved=\"%.*s", (int)page->moved->count, page->moved->items);
    (void)fputs("\">\n<noscript>This page needs JavaScript.</noscript>\n", stream);
    if (page->profile) write_profile(stream, page->profile);
    if (page->old) write_profile(stream, page->old);
}
