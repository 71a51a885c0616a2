#include "cli/commands.h"
#include "cli/message.h"

int lc_command_doctor(const lc_arguments *arguments) {
    (void)arguments;
    lc_say("this build has no doctor command");
    return LC_EXIT_FAILURE;
}
