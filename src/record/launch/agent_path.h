/* Where the agent is, and whether it can get into a program. */
#ifndef LC_RECORD_LAUNCH_AGENT_PATH_H
#define LC_RECORD_LAUNCH_AGENT_PATH_H

#include "base/error.h"

/* A path that LD_PRELOAD can hold, which the caller frees. The agent lies beside this executable in the build tree,
   and in ../lib/linecost once installed. */
char *lc_find_agent(lc_error *error);

/* Sets the variables by which ITT and NVTX find the agent, unless they name another tool. */
bool lc_invite_marks(lc_error *error);

/* No loader preloads the agent into such a program, so it is sampled from outside. */
bool lc_is_statically_linked(const char *executable);
/* Why this executable can be sampled neither way, as in "is setuid"; or NULL. */
const char *lc_why_not_sampled(const char *executable);

#endif
