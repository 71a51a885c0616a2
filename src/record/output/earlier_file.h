/* Examines the file that already has the name which a new recording wants, to tell whether it may be replaced. */
#ifndef LC_RECORD_OUTPUT_EARLIER_FILE_H
#define LC_RECORD_OUTPUT_EARLIER_FILE_H

#include <stdio.h>

#include "model/profile.h"

/* From the least to the most worth keeping. */
typedef enum {
    LC_EARLIER_NONE,
    LC_EARLIER_BLANK, /* of no bytes, as mktemp leaves it */
    LC_EARLIER_EMPTY, /* a recording that lc_recording_is_empty describes */
    LC_EARLIER_RECORDING,
    LC_EARLIER_IN_PROGRESS, /* or reserved by a run that is about to take its place */
    LC_EARLIER_FOREIGN,     /* anything else, such as a source file */
} lc_earlier_kind;

/* While it is open, other runs find it in progress. */
typedef struct {
    lc_earlier_kind kind;
    FILE *stream; /* or NULL */
} lc_earlier_file;

lc_earlier_file lc_earlier_file_open(const char *path);
void lc_earlier_file_close(lc_earlier_file *file);

/* Marks an open file as in progress until it is closed, which even a killed process does. */
void lc_mark_in_progress(int fd);
void lc_mark_finished(int fd);
/* Whether the path still leads to the open file. */
bool lc_is_file_at(FILE *stream, const char *path);

/* It has no samples, or only the few that starting and ending a process may get by chance. */
bool lc_recording_is_empty(const lc_profile *profile);

#endif
