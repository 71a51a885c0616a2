#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "ui/text/terminal.h"

void lc_say(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lc_terminal terminal = lc_terminal_for(stderr);
    char *reworded = lc_reword_hints(text, terminal.hints);
    lc_put_line(&terminal, LC_PLAIN, "linecost: %s", reworded);
    free(reworded);
}

int lc_say_failure(const lc_error *error) {
    lc_say("%s", error->message);
    return LC_EXIT_FAILURE;
}
