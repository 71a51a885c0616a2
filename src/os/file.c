#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 14, LARGEST_SOURCE = 64 << 20, HUGE_PAGE_BYTES = 2 << 20 };

static bool too_large(const char *name, size_t limit, lc_error *error) {
    return lc_fail(error, "%s is larger than the limit of %zu bytes", name, limit);
}

/* Small pages would cost a fault each, which takes longer than to copy into them. */
static void ask_for_huge_pages(char *bytes, size_t length) {
    size_t before = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (length > before + HUGE_PAGE_BYTES) (void)madvise(bytes + before, length - before, MADV_HUGEPAGE);
}

bool lc_read_all(int fd, const char *name, size_t limit, lc_buffer *contents, lc_error *error) {
    size_t start = contents->count;
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((size_t)status.st_size > limit) return too_large(name, limit, error);
        LC_RESERVE(*contents, start + (size_t)status.st_size + READ_BYTES);
        ask_for_huge_pages(contents->items + start, (size_t)status.st_size);
    }
    for (;;) {
        LC_RESERVE(*contents, contents->count + READ_BYTES);
        ssize_t got = read(fd, contents->items + contents->count, contents->capacity - contents->count);
        if (got == 0) return true;
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return lc_fail(error, "cannot read %s: %s", name, strerror(errno));
        contents->count += (size_t)got;
        if (contents->count - start > limit) return too_large(name, limit, error);
    }
}

bool lc_read_up_to(int fd, const char *name, size_t length, lc_buffer *contents, lc_error *error) {
    LC_RESERVE(*contents, length);
    while (contents->count < length) {
        ssize_t got = read(fd, contents->items + contents->count, length - contents->count);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return lc_fail(error, "cannot read %s: %s", name, strerror(errno));
        if (got > 0) contents->count += (size_t)got;
    }
    return true;
}

bool lc_read_file(const char *path, size_t limit, lc_buffer *contents, lc_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return lc_fail(error, "cannot open %s: %s", path, strerror(errno));
    bool whole = lc_read_all(fd, path, limit, contents, error);
    close(fd);
    return whole;
}

ssize_t lc_read_start(char *text, size_t size, const char *path_format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    (void)vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    int cause = errno;
    if (fd >= 0) close(fd);
    text[LC_MAX(length, 0)] = '\0';
    errno = cause;
    return length;
}

bool lc_read_source_file(const char *path, lc_buffer *contents) {
    struct stat status;
    lc_error ignored;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           lc_read_file(path, LARGEST_SOURCE, contents, &ignored);
}

bool lc_file_has_changed(const struct stat *before, const struct stat *now) {
    return !lc_is_same_file(before, now) || now->st_size != before->st_size ||
           now->st_mtim.tv_sec != before->st_mtim.tv_sec || now->st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}

bool lc_write_all(int fd, const char *name, const void *bytes, size_t length, lc_error *error) {
    for (const char *at = bytes, *end = at + length; at < end;) {
        ssize_t put = write(fd, at, (size_t)(end - at));
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) return lc_fail(error, "cannot write %s: %s", name, strerror(errno));
        at += put;
    }
    return true;
}
