/* The environment that brings the agent into a new program. It allocates nothing, so a child of vfork may use it. */
#ifndef LC_WIRE_ENVIRONMENT_H
#define LC_WIRE_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LC_CUDA_VARIABLE "CUDA_INJECTION64_PATH"

typedef struct {
    const char *agent;   /* the library's path, free of spaces and colons */
    const char *session; /* LINECOST_SESSION=…, whole */
    bool gpu;
    const char *preload;       /* the library as lc_preload_path names it */
    uint64_t harmless_filters; /* how many of the process's seccomp filters are known to allow the agent */
} lc_injection;

/* The value of a variable in an environment, which may be NULL; or NULL. */
const char *lc_environment_get(char *const *environment, const char *name);

/* The number of pointers that lc_inject needs as room. */
size_t lc_injection_room(lc_injection injection, char *const *environment);

/* Builds in `room` an environment with all that is missing for recording. It borrows the strings of both arguments.
   A session that the environment already names is kept: it belongs to a linecost that runs under this one. */
char **lc_inject(lc_injection injection, char *const *environment, char **room);

/* Whether LD_PRELOAD names the agent, of this linecost or of another. */
bool lc_preloads_agent(char *const *environment);
/* Builds in `room` the environment without any agent in LD_PRELOAD. The room is as for lc_inject. */
char **lc_withhold(char *const *environment, char **room);
/* Removes every agent from the value of an LD_PRELOAD, in place. */
void lc_remove_agent_from(char *list);

/* The `harmless_filters` that were injected, or 0. */
uint64_t lc_harmless_filters_in(char *const *environment);

#endif
