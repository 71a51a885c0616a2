/* Whether the agent can sample this process without harm. Where it cannot, the recorder samples it from outside. */
#ifndef LC_AGENT_PROCESS_ADMISSION_H
#define LC_AGENT_PROCESS_ADMISSION_H

#include <stdbool.h>

#include "wire/presence.h"

/* For a program that is starting: LC_AGENT_SAMPLING, or why the agent must stay out. It makes only system calls that
   the loader has made, until it knows that there is no unknown seccomp filter. */
lc_agent_state lc_admission_check(char *const *environment);

#endif
