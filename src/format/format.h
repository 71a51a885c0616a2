/* The one table of file formats. A format is a row, with a reader, a writer or both. */
#ifndef LC_FORMAT_FORMAT_H
#define LC_FORMAT_FORMAT_H

#include <stdio.h>

#include "query/selection.h"

enum {
    LC_WRITES_ROWS = 1,  /* the selection must have kept its rows */
    LC_WRITES_TIMES = 2, /* the profile must have kept every sample */
    LC_WRITES_BINARY = 4,
    LC_WRITES_UNSIGNED = 8, /* a stack whose cost is negative is left out */
    LC_WRITES_CALLS = 16,   /* the edges of a profile that has no stacks */
};

/* A reader gets bytes that are free of wrappers (see wrapper.h), not empty and not terminated. Its error names the
   place, as in "line 12: ...", and the loader adds the file and the format. */
typedef struct {
    const char *name;
    bool (*recognises)(const void *bytes, size_t length);
    bool (*read)(lc_profile *profile, const void *bytes, size_t length, lc_error *error);
    /* Writes every frame that is not hidden. The caller checks the stream for errors. */
    void (*write)(FILE *stream, const lc_selection *selection);
    uint32_t writes;
} lc_file_format;

/* Every format, in the order in which readers are tried, then NULL. */
const lc_file_format *lc_file_format_at(size_t index);

/* The formats that can be written, then NULL. */
const lc_file_format *lc_writable_format(size_t index);

/* Reads a file's bytes, in any wrappers, into a new profile. Returns the format that it had, or NULL.
   `name` is for messages. */
const lc_file_format *lc_read_profile(lc_profile *profile, const char *name, lc_text contents, lc_error *error);

/* Reads a profile in any format, known by its content; "-" is standard input. The project's settings are applied to it.
 * The caller frees the profile. */
lc_profile *lc_load_profile(const char *path, bool totals_only, lc_error *error);

#endif
