/* The one table of file formats. A format is a row, with a reader, a writer or both. */
#ifndef LC_FORMAT_FORMAT_H
#define LC_FORMAT_FORMAT_H

#include <stdio.h>

#include "query/selection.h"

typedef struct {
    const char *name;
    bool (*recognises)(const void *bytes, size_t length);
    bool (*read)(lc_profile *profile, const void *bytes, size_t length, lc_error *error);
    /* Writes every frame that is not hidden. The caller checks the stream for errors. */
    void (*write)(FILE *stream, const lc_selection *selection);
} lc_file_format;

/* The formats that can be written, then NULL. */
const lc_file_format *lc_writable_format(size_t index);

/* Reads a profile in any format, known by its content; "-" is standard input. The caller frees the profile. */
lc_profile *lc_load_profile(const char *path, bool totals_only, lc_error *error);

#endif
