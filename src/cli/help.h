/* Help, from the tables of commands and options. */
#ifndef LC_CLI_HELP_H
#define LC_CLI_HELP_H

#include <stdio.h>

#include "cli/commands.h"

#define LC_PATTERN_HELP                                                                                                \
    "A PATTERN is a function's name, Module.name, function:NAME@FILE, "                                                \
    "file:NAME, file:NAME:LINE, module:NAME, zone:NAME, cause:NAME or /regex/."

/* As in "-o, --output FILE", and the sentences that go with that. The caller frees each. */
char *lc_option_synopsis(const lc_option *option);
char *lc_option_description(const lc_option *option);

void lc_print_overview(FILE *stream);
void lc_print_help(FILE *stream, const lc_command *command);

#endif
