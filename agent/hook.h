/* Sending the program's calls of a library function to the agent. Not signal-safe.

   The agent exports none of the names that it hooks. It rewrites the function's entry in the symbol table of the
   library that defines it, which every later look-up then finds: lazy binding, dlsym, and libraries that are opened
   with RTLD_DEEPBIND. It also rewrites the references that are bound already. So hooks work alike whether the agent is
   preloaded or loaded late, and dlopen, whose search path depends on its caller, needs none.

   The agent's own references are left alone: a replacement calls the function by its name to reach the original. */
#ifndef LC_AGENT_HOOK_H
#define LC_AGENT_HOOK_H

#include <stddef.h>

typedef void lc_any_function(void);

typedef struct {
    const char *name;
    lc_any_function *replacement;
} lc_hook;

/* Hooks `function` with `hooked_function`. */
#define LC_HOOK(function)                                                                                              \
    { #function, (lc_any_function *)hooked_##function }

/* Each list ends with a NULL name, and the list of lists with NULL. Hooks stay for the life of the process. */
void lc_hooks_install(const lc_hook *const *lists);

#endif
