/* Who may read a new file that holds the contents of others: only those who can read every one of them. */
#ifndef LC_OS_READERS_H
#define LC_OS_READERS_H

#include <sys/types.h>

#include "model/profile.h"

/* Zeroed, it stands for everyone. */
typedef struct {
    enum { LC_READ_BY_ALL, LC_READ_BY_GROUP, LC_READ_BY_OWNER } scope;
    gid_t group;
} lc_readers;

/* Leaves out those who cannot read the file at `path`, or cannot enter a folder above it. Folders that also hold
   `output` do not count, since they guard both. False, with nothing changed, if there is no such file. */
bool lc_readers_narrow(lc_readers *readers, const char *path, const char *output);
/* The same for each source in the profile. False if any of their files is gone. */
bool lc_readers_narrow_to_sources(lc_readers *readers, const lc_profile *profile, const char *output);

/* Gives the open file as much of `mode` as the readers allow. */
void lc_readers_apply(lc_readers readers, int fd, mode_t mode);

#endif
