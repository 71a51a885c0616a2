/* Charges the time for which a Julia task is suspended to the line where it waits. Installed only under --wall. */
#ifndef LC_AGENT_JULIA_WAITS_H
#define LC_AGENT_JULIA_WAITS_H

#include "agent/hook.h"

extern const lc_hook lc_julia_wait_hooks[];

#endif
