/* Joining a session, and carrying it across fork and exit. */
#ifndef LC_AGENT_PROCESS_LIFECYCLE_H
#define LC_AGENT_PROCESS_LIFECYCLE_H

#include <stdbool.h>

/* Samples the calling thread, and with `other_threads` every one that is running. False if the session is over.
   Needs the agent's lock. */
bool lc_agent_join(const char *session_name, bool other_threads);

#endif
