#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "cli/commands.h"

void lc_say(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "linecost: %s\n", text);
}

int lc_say_failure(const lc_error *error) {
    lc_say("%s", error->message);
    return LC_EXIT_FAILURE;
}
