/* Following the programs that this one starts, even those that it gives an environment of its own making.
   A program whose loader could not load the agent is given an environment without it. */
#ifndef LC_AGENT_PROCESS_CHILDREN_H
#define LC_AGENT_PROCESS_CHILDREN_H

#include "agent/hook/hook.h"

/* Finds the agent's own path. Not signal-safe. */
void lc_children_prepare(void);
/* Tells the agents of later children that the seccomp filters of the calling thread allow them. */
void lc_children_trust_filters(void);
/* From now on no child gets the agent, and starting one takes no system call of ours. */
void lc_children_leave_alone(void);

extern const lc_hook lc_child_hooks[];

#endif
