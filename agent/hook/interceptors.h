/* Keeping the agent beneath a sanitizer's versions of libc's functions.

   Those crash or complain if they are called before the sanitizer has started, as the agent does. Those that are linked
   into the executable, as Clang's are, are called directly, so a hook on them would miss the program's calls. The agent
   therefore ignores the object that defines them: it calls libc's functions and hooks libc's, where the sanitizer then
   finds the hooks. Only the allocator is not ignored, since it replaces libc's and never calls it. */
#ifndef LC_AGENT_HOOK_INTERCEPTORS_H
#define LC_AGENT_HOOK_INTERCEPTORS_H

#include "agent/hook/dynamic.h"

/* Call it before any function of libc. */
void lc_interceptors_bypass(void);
/* Whether this object's definition of the name is ignored. */
bool lc_is_interceptor(const lc_dynamic *object, const char *name);

#endif
