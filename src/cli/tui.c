#include "ui/tui/tui.h"

#include "cli/message.h"
#include "cli/reading.h"

int lc_command_tui(const lc_arguments *arguments) {
    lc_error error;
    lc_tui_options options = {.query = &arguments->query, .lint = &arguments->lint};
    bool fine =
        lc_tui_can_run(&error) && (options.path = lc_profile_path(arguments, &error)) && lc_run_tui(&options, &error);
    return fine ? LC_EXIT_OK : lc_say_failure(&error);
}
