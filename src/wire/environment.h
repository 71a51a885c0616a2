/* The environment that brings the agent into a new program. It allocates nothing, so a child of vfork may use it. */
#ifndef LC_WIRE_ENVIRONMENT_H
#define LC_WIRE_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

#define LC_CUDA_VARIABLE "CUDA_INJECTION64_PATH"

typedef struct {
    const char *agent;   /* the library's path, free of spaces and colons */
    const char *session; /* LINECOST_SESSION=…, whole */
    bool gpu;
} lc_injection;

/* The value of a variable in an environment, which may be NULL; or NULL. */
const char *lc_environment_get(char *const *environment, const char *name);

/* The number of pointers that lc_inject needs as room. */
size_t lc_injection_room(lc_injection injection, char *const *environment);

/* Builds in `room` an environment with all that is missing for recording. It borrows the strings of both arguments.
   A session that the environment already names is kept: it belongs to a linecost that runs under this one. */
char **lc_inject(lc_injection injection, char *const *environment, char **room);

#endif
