/* Finds the folders in which this machine has installed packages: those of a cluster's loaded modules, which the
   environment names, and those that an installer has marked. The profile is told only of the ones that hold its code.
 */
#ifndef LC_RECORD_BUILD_SOURCES_PREFIXES_H
#define LC_RECORD_BUILD_SOURCES_PREFIXES_H

#include <sys/types.h>

#include "base/map.h"
#include "model/profile.h"

/* Zeroed to start with. */
typedef struct {
    lc_strings from_environments; /* prefixes */
    lc_map processes_read, module_lists_read, paths_seen, folders_seen;
} lc_prefix_finder;

/* Reads our own environment, and that of the process unless `pid` is 0: a job's script loads modules of its own. */
void lc_read_module_prefixes(lc_prefix_finder *finder, pid_t pid);
/* Adds an LC_PATH_PACKAGE to the profile if the file or binary with that path lies in a prefix. */
void lc_find_prefix_of(lc_prefix_finder *finder, lc_profile *profile, lc_string id);
void lc_prefix_finder_free(lc_prefix_finder *finder);

#endif
