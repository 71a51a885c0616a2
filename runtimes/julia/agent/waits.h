/* Charges the time for which a Julia task is suspended to the line where it waits. Installed only under --wall. */
#ifndef LC_RUNTIMES_JULIA_AGENT_WAITS_H
#define LC_RUNTIMES_JULIA_AGENT_WAITS_H

#include "agent/hook/hook.h"

/* For a `try` that has been left, by a function whose frame is at this address. */
void lc_julia_end_waits_below(uint64_t frame);

extern const lc_hook lc_julia_wait_hooks[];

#endif
