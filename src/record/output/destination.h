/* Where a recording is saved, so that no recording is lost and no other file is destroyed.

   A free name is taken at once. Where an earlier recording has it, the new one waits in a draft until it has something
   to show, and the earlier one then becomes PATH.old. A name that another run is using is left to that run. */
#ifndef LC_RECORD_OUTPUT_DESTINATION_H
#define LC_RECORD_OUTPUT_DESTINATION_H

#include <sys/types.h>

#include "os/output.h"
#include "record/output/earlier_file.h"

#define LC_DEFAULT_PROFILE "linecost.lcp"

/* Zeroed while it is closed. */
typedef struct {
    char *path;     /* as the user would write it */
    char *remark;   /* a sentence on why that is not the name that was asked for; or NULL */
    lc_output file; /* its draft is NULL once the recording has its name */
    lc_earlier_file earlier;
    bool has_begun;
    bool is_empty; /* so far, as by lc_recording_is_empty; the caller keeps this up to date */
    bool insists;  /* on the name, even while it is empty; the caller sets this too */
} lc_destination;

/* In the pattern, %p stands for `pid`, %h for the host, %r for the rank and %% for a percent sign. A rank always gets
   a file of its own, as by lc_pattern_for_ranks. The caller frees the path. */
char *lc_destination_path(const char *pattern, pid_t pid);
/* If a placeholder starts at `*pattern`, moves on to its letter and returns that. Otherwise 0. */
char lc_next_placeholder(const char **pattern);
/* A pattern that gives each rank a file of its own: `a.lcp` becomes `a.rank%r.lcp`. The caller frees it. */
char *lc_pattern_for_ranks(const char *pattern);

/* Opens the draft. Fails if a file that is no recording has the name. */
bool lc_destination_open(lc_destination *destination, const char *path, lc_error *error);
/* Once the draft has a header: takes the name, reserves it, or chooses another. */
void lc_destination_claim(lc_destination *destination);
/* After each write from the start of the recording on: takes the name if it is time to. */
void lc_destination_advance(lc_destination *destination);
/* After the last write. Saves the recording again if it was deleted meanwhile, and lets `file.readers` read it.
   Fails if it is now nowhere. */
bool lc_destination_finish(lc_destination *destination, lc_error *error);
/* The absolute path that the recording has at this moment. */
const char *lc_destination_location(const lc_destination *destination);
/* Removes a recording that never began. */
void lc_destination_close(lc_destination *destination);

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
int lc_own_rank(void);

#endif
