/* A file that is replaced whole or not at all. */
#ifndef LC_OS_OUTPUT_H
#define LC_OS_OUTPUT_H

#include <stdio.h>

#include "base/error.h"
#include "os/readers.h"

typedef struct {
    FILE *stream;
    const char *name;    /* the caller's */
    char *draft, *final; /* NULL for a device or a pipe, which is written in place */
    /* Only its owner can read the draft. The file gets as much of this mode as the readers allow, which the caller may
       narrow until it closes. */
    mode_t mode;
    lc_readers readers;
} lc_output;

bool lc_output_open(lc_output *output, const char *path, lc_error *error);
/* Puts the file in its place if every write succeeded, and otherwise leaves the old one. Frees the output. */
bool lc_output_close(lc_output *output, lc_error *error);
/* Leaves the old file as it was. Frees the output. */
void lc_output_abandon(lc_output *output);

#endif
