/* Whether the agent can sample this process without harm. Where it cannot, the recorder samples it from outside. */
#ifndef LC_AGENT_PROCESS_ADMISSION_H
#define LC_AGENT_PROCESS_ADMISSION_H

#include <stdbool.h>

#include "wire/presence.h"

/* The agent loads under any glibc from 2.17 on, but the later functions are null in one that lacks them
   (scripts/relax_libc_versions.c). So whatever can run with no recording asks this before it calls one. */
bool lc_libc_is_too_old(void);

/* For a program that is starting: LC_AGENT_SAMPLING, or why the agent must stay out. It makes only system calls that
   the loader has made, until it knows that there is no unknown seccomp filter. */
lc_agent_state lc_admission_check(char *const *environment);

#endif
