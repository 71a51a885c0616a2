/* Where a recording is saved. The file is opened before the program starts, as a draft, and takes the place of an
   earlier profile only once the program has. */
#ifndef LC_RECORD_DESTINATION_H
#define LC_RECORD_DESTINATION_H

#include <sys/types.h>

#include "os/output.h"

/* Zeroed while it is closed. */
typedef struct {
    char *path; /* as the user would write it */
    lc_output file;
} lc_destination;

/* In the pattern, %p stands for `pid`, %h for the host, %r for the rank and %% for a percent sign.
   The caller frees the path. */
char *lc_destination_path(const char *pattern, pid_t pid);
/* If a placeholder starts at `*pattern`, moves on to its letter and returns that. Otherwise 0. */
char lc_next_placeholder(const char **pattern);
/* A pattern that gives each rank a file of its own: `a.lcp` becomes `a.rank%r.lcp`. The caller frees it. */
char *lc_pattern_for_ranks(const char *pattern);

bool lc_destination_open(lc_destination *destination, const char *pattern, pid_t pid, lc_error *error);
/* Moves the draft into place. What was there becomes PATH.old. On failure the draft is the profile. */
bool lc_destination_publish(lc_destination *destination, lc_error *error);
/* Removes a draft that was never published. */
void lc_destination_close(lc_destination *destination);

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
int lc_own_rank(void);

#endif
