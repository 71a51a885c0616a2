/* Whole files, and writes that finish. */
#ifndef LC_OS_FILE_H
#define LC_OS_FILE_H

#include <sys/stat.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Adds all that is left to read to `contents`. Both fail once that would pass `limit` bytes. */
bool lc_read_all(int fd, const char *name, size_t limit, lc_buffer *contents, lc_error *error);
bool lc_read_file(const char *path, size_t limit, lc_buffer *contents, lc_error *error);

/* Reads until `contents` holds `length` bytes, or the input ends. */
bool lc_read_up_to(int fd, const char *name, size_t length, lc_buffer *contents, lc_error *error);

/* For the short files of /proc: what one read gives, terminated. Returns its length, or -1 with the cause in errno. */
ssize_t lc_read_start(char *text, size_t size, const char *path_format, ...) LC_PRINTF(3, 4);

/* For a path that a profile names: only a plain file is read, since a pipe or a device would never end. */
bool lc_read_source_file(const char *path, lc_buffer *contents);

static inline bool lc_is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether a path now leads to another file than it did, or that has been written to. */
bool lc_file_has_changed(const struct stat *before, const struct stat *now);

bool lc_write_all(int fd, const char *name, const void *bytes, size_t length, lc_error *error);

#endif
