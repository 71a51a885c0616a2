/* `linecost serve`: starts the web server. */
#include "ui/serve/serve.h"

#include "cli/commands.h"
#include "cli/message.h"
#include "os/process.h"

int lc_command_serve(const lc_arguments *arguments) {
    lc_reserve_standard_streams();
    lc_serve_options options = {.port = arguments->port,
                                .opens_browser = arguments->open,
                                .has_session = arguments->has_session,
                                .query = &arguments->query,
                                .lint = &arguments->lint,
                                .say = lc_say};
    if (arguments->operand_count) {
        options.path = arguments->operands[0];
    } else if (!options.has_session) {
        options.path = LC_DEFAULT_PROFILE;
        options.may_be_missing = true;
    }
    lc_error error;
    return lc_serve(&options, &error) ? LC_EXIT_OK : lc_say_failure(&error);
}
