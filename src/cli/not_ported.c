/* Takes the place of all that needs a folder in src/arch, on a processor that has none. */
#include <sys/utsname.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "format/format.h"
#include "symbol/imported.h"

/* Binaries cannot be read here, so the addresses in a file of samply's or Firefox's stay unnamed. */
lc_profile *lc_open_profile(const char *path, bool totals_only, lc_error *error) {
    return lc_load_profile(path, totals_only, error);
}

static int refuse(const lc_arguments *arguments) {
    (void)arguments;
    struct utsname system = {0};
    uname(&system);
    lc_say("recording is not ported to %s. This build reads profiles that were recorded elsewhere.", system.machine);
    return LC_EXIT_FAILURE;
}

int lc_command_run(const lc_arguments *arguments) {
    return refuse(arguments);
}

int lc_command_attach(const lc_arguments *arguments) {
    return refuse(arguments);
}

int lc_command_record_parent(const lc_arguments *arguments) {
    return refuse(arguments);
}

int lc_command_doctor(const lc_arguments *arguments) {
    return refuse(arguments);
}
