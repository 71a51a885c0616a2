/* Keeping the agent beneath a sanitizer's versions of libc's functions.

   ThreadSanitizer's crash if they are called before it has started, as the agent is. Those that are linked into the
   executable, as Clang's are, are called directly, so a hook on them would miss the program's calls. In both cases the
   agent ignores the object that defines them: it calls libc's functions and hooks libc's, where the sanitizer then
   finds the hooks. */
#ifndef LC_AGENT_INTERCEPTORS_H
#define LC_AGENT_INTERCEPTORS_H

#include "agent/dynamic.h"

/* Call it before any function of libc. */
void lc_interceptors_bypass(void);
/* Whether this is the object whose definitions are ignored. */
bool lc_interceptors_are_in(const lc_dynamic *object);

#endif
