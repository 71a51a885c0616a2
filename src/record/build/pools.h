/* Tells the workers of a thread pool from threads that are started for one job. Only the latter are charged to the line
   that started them. The names that it goes by are in the runtimes' rules. */
#ifndef LC_RECORD_BUILD_POOLS_H
#define LC_RECORD_BUILD_POOLS_H

#include "symbol/symbolizer.h"
#include "wire/records.h"

/* glibc's two frames, and then the thread's routine. */
enum { LC_POOL_ROOT_FRAMES = 3 };

/* LC_ORIGIN_GC if the threads that start at this place are the collector's, and else LC_ORIGIN_TASK. */
lc_origin_kind lc_pool_run_by(const lc_profile *profile, lc_inline_stack place);

/* Whether a thread that is started from this stack is a pool's worker or a runtime's helper. Such a thread works for
   whoever comes later, so it does not belong to the line that happened to start it. */
bool lc_starts_pool(const lc_profile *profile, lc_stack_id stack);

#endif
