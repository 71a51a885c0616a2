/* Whether the agent samples this process, kept where the recorder can read it from outside (wire/presence.h). */
#ifndef LC_AGENT_SUPPORT_STATE_H
#define LC_AGENT_SUPPORT_STATE_H

#include <stdbool.h>

#include "wire/presence.h"

/* These are signal-safe, and make no system call. */
void lc_agent_set_state(lc_agent_state state);
lc_agent_state lc_agent_current_state(void);
/* Once it has, the hooks must only pass their calls on: any system call of ours might kill the program. */
static inline bool lc_agent_has_stopped(void) {
    return lc_agent_current_state() >= LC_STOPPED_BY_FILTER;
}

#endif
