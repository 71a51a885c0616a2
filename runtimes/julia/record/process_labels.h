/* Tells apart the processes that Julia starts, which otherwise all have one name. */
#ifndef LC_RUNTIMES_JULIA_RECORD_PROCESS_LABELS_H
#define LC_RUNTIMES_JULIA_RECORD_PROCESS_LABELS_H

#include "model/profile.h"

/* `precompile Foo`, `link Foo` or `julia worker`, by its command line. 0 for any other process. */
lc_string lc_julia_label_process(lc_profile *profile, const char *name, const char *command);

#endif
