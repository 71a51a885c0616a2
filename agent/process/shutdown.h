/* Stopping the agent for good, in a process that goes on. */
#ifndef LC_AGENT_PROCESS_SHUTDOWN_H
#define LC_AGENT_PROCESS_SHUTDOWN_H

#include "wire/presence.h"

/* Once this returns, no thread gets a signal of ours, and the hooks make no system call. Not signal-safe. */
void lc_agent_stop(lc_agent_state reason);

#endif
