/* Finding the files in which a process names its generated code, and judging whether they are its own. */
#ifndef LC_SYMBOL_JIT_FILES_H
#define LC_SYMBOL_JIT_FILES_H

#include "model/profile.h"
#include "os/maps.h"

typedef struct {
    pid_t pid, own_pid; /* as we know it, and as it knows itself in a container */
    uid_t user;
    int64_t started_at; /* ns since 1970 */
} lc_jit_owner;

/* A process that has ended is taken to have been the caller's user's, and to have started at `seen_at`. */
lc_jit_owner lc_jit_owner_of(pid_t pid, int64_t seen_at);

/* Each returns a descriptor for the caller to close, or -1. Another user's file gets a note. */
int lc_open_perf_map(const lc_jit_owner *owner, lc_profile *profile);
int lc_open_jitdump(const lc_jit_owner *owner, const lc_maps *maps, lc_profile *profile);

#endif
