#include "cli/commands.h"
#include "cli/message.h"

int lc_command_run(const lc_arguments *arguments) {
    (void)arguments;
    lc_say("this build has no run command");
    return LC_EXIT_FAILURE;
}
