/* Julia throws with longjmp, past the ends of zones and the hooks on waits. This tells them where it has landed.
   Installed under --wall and --zones. */
#ifndef LC_RUNTIMES_JULIA_AGENT_EXCEPTIONS_H
#define LC_RUNTIMES_JULIA_AGENT_EXCEPTIONS_H

#include "agent/hook/hook.h"

extern const lc_hook lc_julia_exception_hooks[];

#endif
