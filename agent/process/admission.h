/* Whether the agent can sample this process without harm, and telling the recorder so. Where it cannot, the recorder
   samples the process from outside. */
#ifndef LC_AGENT_PROCESS_ADMISSION_H
#define LC_AGENT_PROCESS_ADMISSION_H

#include <stdbool.h>

#include "wire/presence.h"

/* For a program that is starting: LC_AGENT_SAMPLING, or why the agent must stay out. It makes only system calls that
   the loader has made, until it knows that there is no unknown seccomp filter. */
lc_agent_state lc_admission_check(char *const *environment);

/* These are signal-safe, and make no system call. */
void lc_agent_set_state(lc_agent_state state);
lc_agent_state lc_agent_current_state(void);
/* Once it has, the hooks must only pass their calls on: any system call of ours might kill the program. */
static inline bool lc_agent_has_stopped(void) {
    return lc_agent_current_state() >= LC_STOPPED_BY_FILTER;
}

#endif
