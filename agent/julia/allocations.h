/* Julia's objects as a source of allocations. docs/memory.md has the method. */
#ifndef LC_AGENT_JULIA_ALLOCATIONS_H
#define LC_AGENT_JULIA_ALLOCATIONS_H

#include "agent/hook.h"

/* For a recording of allocations, whether or not Julia is loaded yet. Neither is signal-safe. */
void lc_julia_allocations_begin(void);
void lc_julia_allocations_end(void);

#endif
