/* What happens when memory runs out: the innermost attempt on the thread fails, or else the process's handler runs.
   Unless one is set, that is to say so and exit with status 1. */
#ifndef LC_OS_OUT_OF_MEMORY_H
#define LC_OS_OUT_OF_MEMORY_H

#include <stdbool.h>

#include "base/error.h"

/* It may be called on any thread, must allocate nothing, and must not return. NULL sets the usual one. */
void lc_set_out_of_memory_handler(void (*handler)(void));

/* Returns what `work` does; or false if memory runs out meanwhile, with an error that says there is too little for
   `what`. The work is then abandoned where it stands, so `context` must hold whatever is worth freeing. */
bool lc_attempt(bool (*work)(void *context, lc_error *error), void *context, const char *what, lc_error *error);

/* Whether the last attempt on this thread that failed did so for lack of memory. */
bool lc_attempt_ran_out_of_memory(void);

#endif
