/* When to read a profile's file again. It looks at times and sizes, because a job on another machine that writes to a
   shared disk raises no inotify event. A file that grows is read seldom enough to leave the processor to the program.
   A zeroed follower has read nothing. Wherever it takes a path, "-" and NULL are no file. */
#ifndef LC_OS_FOLLOWER_H
#define LC_OS_FOLLOWER_H

#include <sys/stat.h>

#include "model/profile.h"

typedef struct {
    struct stat status; /* of the file, just before its last reading; zeroed if there was none */
    bool is_unfinished; /* that reading found a recording that had not ended */
    int64_t read_at, next_reading;
    int64_t written_at; /* by our own clock, since the file's may be another machine's */
} lc_follower;

/* Whether it is a plain file. An empty one is about to be written, and does not count. */
bool lc_can_follow(const char *path, struct stat *status);
/* Whether a file has only been added to, as a running recorder does it, between two looks in quick succession. */
bool lc_file_keeps_growing(const struct stat *before, const struct stat *now);

/* These two go around a reading and all the work that it causes, whose time decides the pause before the next.
   `profile` is what was read, or NULL after a failure. */
void lc_follower_begin_reading(lc_follower *follower, const char *path);
void lc_follower_end_reading(lc_follower *follower, const lc_profile *profile);

/* Whether the file has changed, and may be read again now. */
bool lc_follower_is_due(const lc_follower *follower, const char *path);
/* Whether it has changed, and is not merely more of the unfinished recording that was read. */
bool lc_follower_is_replaced(const lc_follower *follower, const char *path);
/* Whether the recording that was read is unfinished, and its recorder still writes. */
bool lc_follower_is_live(const lc_follower *follower, const char *path);

#endif
