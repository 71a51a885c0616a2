/* Messages for the user, on standard error. */
#ifndef LC_CLI_MESSAGE_H
#define LC_CLI_MESSAGE_H

#include "base/error.h"

/* Prints "linecost: ", the text with its control characters made harmless, and a newline. */
void lc_say(const char *format, ...) LC_PRINTF(1, 2);

/* Says the error, and returns LC_EXIT_FAILURE. */
int lc_say_failure(const lc_error *error);

#endif
