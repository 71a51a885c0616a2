/* Looks into a dynamically linked process to see whether an agent samples it, and if not, why. Such a process is then
   sampled from outside. */
#ifndef LC_RECORD_OUTSIDE_AGENT_SEARCH_H
#define LC_RECORD_OUTSIDE_AGENT_SEARCH_H

#include <stdbool.h>
#include <sys/types.h>

#include "wire/presence.h"

/* What is known of one program in one process. Zeroed to start with, and again after exec. */
typedef struct {
    uint64_t address;       /* of its agent's lc_presence, or 0 */
    int64_t first_cpu_time; /* when no agent was first found, or 0 */
    bool is_beyond_reach;   /* it cannot be read, or is a 32-bit program */
} lc_agent_search;

/* LC_AGENT_STARTING while it is too early to tell, and for a process that cannot be sampled from outside either.
   `cpu_time` is what the process has used. */
lc_agent_state lc_look_for_agent(lc_agent_search *search, pid_t pid, int64_t cpu_time);

#endif
