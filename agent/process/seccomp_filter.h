/* Reading a seccomp filter before it is installed, to see whether the agent could go on under it. Signal-safe. */
#ifndef LC_AGENT_PROCESS_SECCOMP_FILTER_H
#define LC_AGENT_PROCESS_SECCOMP_FILTER_H

#include <linux/filter.h>
#include <stdbool.h>

/* Whether the filter lets the system call with this number through, whatever its arguments. False where in doubt. */
bool lc_filter_allows(const struct sock_fprog *filter, int call);
/* The same for every call that the agent makes. */
bool lc_filter_allows_agent(const struct sock_fprog *filter);

#endif
