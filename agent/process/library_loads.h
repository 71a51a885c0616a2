/* Telling the recorder of each library as it is loaded, and not only once a stack runs through it. By then its file may
   have been deleted, and only root can open a deleted file through its mapping. */
#ifndef LC_AGENT_PROCESS_LIBRARY_LOADS_H
#define LC_AGENT_PROCESS_LIBRARY_LOADS_H

#include "agent/hook/hook.h"

/* For a new recording, from a thread that is sampled: announces what is loaded already. Not signal-safe. */
void lc_loads_begin(void);

/* These hold up the deleting or renaming of a file until the recorder has opened those that it was told of. */
extern const lc_hook lc_deletion_hooks[];

/* These keep stack walks out of a library while it is being unloaded. */
extern const lc_hook lc_unload_hooks[];

/* Whether the loader's name for an object is that of one of the system's, or of a runtime's such as Julia's. */
bool lc_is_installed_library(const char *name);

#endif
