/* Where the source files that Julia's DWARF names are on this machine, and the modules that their paths suggest. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_INSTALLATION_H
#define LC_RUNTIMES_JULIA_SYMBOL_INSTALLATION_H

#include "model/profile.h"

typedef struct {
    lc_string path, module; /* in the profile */
    bool on_disk;
} lc_julia_file;

/* One installation of Julia. A zeroed one is unknown, and completes no path. */
typedef struct {
    char *prefix; /* the folder that holds share/julia */
    lc_strings names;
    LC_ARRAY(lc_julia_file) files; /* by name */
} lc_julia_installation;

/* The prefix, for the caller to free, of the installation whose libjulia-internal is at this path; or NULL. */
char *lc_julia_prefix(const char *runtime_path);
void lc_julia_installation_free(lc_julia_installation *julia);

/* `name` is folded, or NULL. */
lc_julia_file lc_julia_find_file(lc_julia_installation *julia, lc_profile *profile, const char *name);

#endif
