/* Recognises the time that `wall` leaves out: pool threads that have no work, and parents that only wait for their
   children. The names that it goes by are in the runtimes' rules. */
#ifndef LC_RECORD_BUILD_METRICS_IDLE_H
#define LC_RECORD_BUILD_METRICS_IDLE_H

#include <sys/types.h>

#include "base/array.h"
#include "model/profile.h"

/* What has been worked out about each stack. Zeroed to start with; its owner frees it with LC_ARRAY_FREE. */
typedef LC_ARRAY(uint16_t) lc_idle_traits;

/* `flags` are the sample's, from wire/records.h. `has_agent` says that its process times its own tasks' waits. */
bool lc_is_idle(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack, uint16_t flags, bool has_agent);

/* Whether a suspended task's wait counts before it has ended. The runtime and the REPL keep tasks that wait for ever,
   so it does only under a line of the user's, in the task or in those that spawned it. */
bool lc_open_wait_counts(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack);

/* Whether it is a shell, a build tool or the like, which waits for its children in whatever call it blocks. */
bool lc_is_launcher(pid_t pid);

#endif
