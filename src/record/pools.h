/* Telling the threads of a runtime's pool by the function at the root of their stacks. */
#ifndef LC_RECORD_POOLS_H
#define LC_RECORD_POOLS_H

#include "symbol/symbol.h"
#include "wire/records.h"

/* glibc's two frames, and then the thread's routine. */
enum { LC_POOL_ROOT_FRAMES = 3 };

/* The pool whose threads start at this place; or LC_ORIGIN_TASK if they are no pool's. */
lc_origin_kind lc_pool_run_by(const lc_profile *profile, lc_location place);

#endif
