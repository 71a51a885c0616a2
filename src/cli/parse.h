/* From argv to arguments, by the table of options. */
#ifndef LC_CLI_PARSE_H
#define LC_CLI_PARSE_H

#include "cli/commands.h"

/* `argv[0]` is the command's name. The caller frees the arguments, also after a failure. */
bool lc_parse_arguments(const lc_command *command, int argc, char **argv, lc_arguments *arguments, lc_error *error);
void lc_arguments_free(lc_arguments *arguments);

#endif
