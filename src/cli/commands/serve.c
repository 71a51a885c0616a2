/* `linecost serve`: starts the web server. */
#include "ui/serve/serve.h"

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/options.h"
#include "os/process.h"

/* The caller frees them. */
static lc_extra *list_extras(void) {
    LC_ARRAY(lc_extra) extras = {0};
    for (const lc_option *option = lc_options; option->name; option++)
        if (option->checkbox) LC_PUSH(extras, ((lc_extra){option->name, *option->checkbox}));
    LC_PUSH(extras, (lc_extra){0});
    return extras.items;
}

int lc_command_serve(const lc_arguments *arguments) {
    lc_reserve_standard_streams();
    lc_extra *extras = list_extras();
    lc_serve_options options = {.extras = extras,
                                .port = arguments->port,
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
    bool has_served = lc_serve(&options, &error);
    free(extras);
    return has_served ? LC_EXIT_OK : lc_say_failure(&error);
}
