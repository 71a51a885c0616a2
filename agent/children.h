/* Following the programs that this one starts, even those that it gives an environment of its own making. */
#ifndef LC_AGENT_CHILDREN_H
#define LC_AGENT_CHILDREN_H

#include "agent/hook.h"

/* Finds the agent's own path. Not signal-safe. */
void lc_children_prepare(void);

extern const lc_hook lc_child_hooks[];

#endif
