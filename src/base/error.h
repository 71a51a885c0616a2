/* How a function reports failure: it returns false or NULL, and leaves the cause in the caller's lc_error.
   A message names the cause and, where there is one, the next step. It has no "linecost:" and no final newline. */
#ifndef LC_BASE_ERROR_H
#define LC_BASE_ERROR_H

#include <stdbool.h>

#include "base/memory.h"

typedef struct {
    char message[1024];
} lc_error;

/* The arguments may include the error's own message, to add context to it. */
void lc_error_set(lc_error *error, const char *format, ...) LC_PRINTF(2, 3);

/* Sets the message and is false, as in `return lc_fail(error, "cannot open %s", path)`. */
#define lc_fail(...) (lc_error_set(__VA_ARGS__), false)

#endif
