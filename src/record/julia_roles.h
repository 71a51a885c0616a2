/* Tells apart the processes that Julia starts, which otherwise all have one name. */
#ifndef LC_RECORD_JULIA_ROLES_H
#define LC_RECORD_JULIA_ROLES_H

#include "model/profile.h"

/* `precompile Foo`, `link Foo` or `julia worker`, by its command line. Any other process keeps its name. */
lc_string lc_julia_role(lc_profile *profile, lc_string process_name, const char *command);

#endif
