/* Finds code that could endanger samples without libc, and so where no hook would see it: by installing a seccomp
   filter, or by setting an alternate signal stack. These take the loader's lock, and make no system call. */
#ifndef LC_AGENT_PROCESS_UNSEEN_CALLS_H
#define LC_AGENT_PROCESS_UNSEEN_CALLS_H

#include "wire/presence.h"

/* For a program that is starting: LC_AGENT_SAMPLING, or why the agent must stay out. Every process pays for this, so it
   passes over the system's own files, and over those with more than 8 MB of code. */
lc_agent_state lc_check_for_unseen_calls(void);

/* Whether any code but libc's could install a filter. It reads all of it. */
bool lc_could_install_unseen_filter(void);

#endif
