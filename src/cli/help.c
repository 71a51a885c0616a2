#include "cli/help.h"

void lc_print_overview(FILE *stream) {
    for (const lc_command *command = lc_commands; command->name; command++)
        (void)fprintf(stream, "  %-8s %s\n", command->name, command->summary);
}

void lc_print_help(FILE *stream, const lc_command *command) {
    (void)fprintf(stream, "%s.\n\nUsage: linecost %s %s\n\n", command->summary, command->name, command->usage);
    for (const lc_option *option = lc_options; option->name; option++)
        if (lc_command_takes(command, option)) (void)fprintf(stream, "  --%-10s %s\n", option->name, option->help);
}
