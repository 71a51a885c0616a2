/* Stopping the agent before the program restricts itself in a way that sampling would break: with a seccomp filter that
   forbids our system calls, or with a low limit on pending signals. */
#ifndef LC_AGENT_PROCESS_RESTRICTIONS_H
#define LC_AGENT_PROCESS_RESTRICTIONS_H

#include "agent/hook/hook.h"

extern const lc_hook lc_restriction_hooks[];

#endif
