#include "agent/support/state.h"

/* Volatile, because its reader is another process. */
static volatile lc_presence presence = {LC_PRESENCE_SIGNATURE, LC_AGENT_STARTING};

void lc_agent_set_state(lc_agent_state state) {
    presence.state = state;
}

lc_agent_state lc_agent_current_state(void) {
    return (lc_agent_state)presence.state;
}
