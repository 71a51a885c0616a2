/* Help, from the tables of commands and options. */
#ifndef LC_CLI_HELP_H
#define LC_CLI_HELP_H

#include <stdio.h>

#include "cli/commands.h"

void lc_print_overview(FILE *stream);
void lc_print_help(FILE *stream, const lc_command *command);

#endif
