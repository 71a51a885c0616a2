/* `linecost tui`: starts the terminal interface. */
#include "ui/tui/tui.h"

#include "cli/message.h"
#include "cli/reading.h"

int lc_command_tui(const lc_arguments *arguments) {
    lc_error error;
    lc_tui_options options = {.query = &arguments->query, .lint = &arguments->lint};
    if (arguments->operand_count == 2) {
        options.old_path = arguments->operands[0];
        options.path = arguments->operands[1];
    }
    bool fine = lc_tui_can_run(&error) && (options.path || (options.path = lc_profile_path(arguments, &error))) &&
                lc_run_tui(&options, &error);
    return fine ? LC_EXIT_OK : lc_say_failure(&error);
}
