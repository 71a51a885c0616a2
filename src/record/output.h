/* The file that a recording is saved to. It is opened before the program starts, under a name of its own, and takes
   the place of an earlier profile only once the program has. */
#ifndef LC_RECORD_OUTPUT_H
#define LC_RECORD_OUTPUT_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    char *path;      /* as the user would write it */
    char *real_path; /* past any symbolic link */
    char *draft;     /* where the file is until it is published; NULL for a device or a pipe */
    int fd;
} lc_output;

/* In the pattern, %p stands for `pid`, %h for the host, %r for the rank and %% for a percent sign. */
bool lc_output_open(lc_output *output, const char *pattern, pid_t pid, lc_error *error);
/* Moves the file into place. What was there becomes PATH.old. */
bool lc_output_publish(lc_output *output, lc_error *error);
/* Removes the file if it was never published. */
void lc_output_close(lc_output *output);

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
int lc_own_rank(void);

#endif
