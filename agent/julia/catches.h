/* Julia throws with longjmp, past the ends of zones and the hooks on waits. This tells them where it has landed.
   Installed under --wall and --zones. */
#ifndef LC_AGENT_JULIA_CATCHES_H
#define LC_AGENT_JULIA_CATCHES_H

#include "agent/hook.h"

extern const lc_hook lc_julia_catch_hooks[];

#endif
