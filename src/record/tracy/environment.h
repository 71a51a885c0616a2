/* The variables that make a program's Tracy client wait for us. */
#ifndef LC_RECORD_TRACY_ENVIRONMENT_H
#define LC_RECORD_TRACY_ENVIRONMENT_H

#include <stdint.h>

#include "base/error.h"

/* Sets them in this process, for the program to inherit. Returns the port, or 0 after a failure. */
uint16_t lc_tracy_set_environment(const char *switches, lc_error *error);

#endif
