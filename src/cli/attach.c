#include <limits.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/recorded.h"
#include "os/process.h"
#include "record/outside/attach.h"

static void say_started(pid_t pid) {
    lc_say("recording process %d; Ctrl-C ends the recording, and the process goes on", pid);
}

int lc_command_attach(const lc_arguments *arguments) {
    char *end;
    long pid = strtol(arguments->operands[0], &end, 10);
    if (*end || pid < 1 || pid > INT_MAX) {
        lc_say("attach takes a pid, not '%s'; `pgrep -a NAME` lists the pids of a program", arguments->operands[0]);
        return LC_EXIT_USAGE;
    }
    if (arguments->allocations.wanted) {
        lc_say("allocations need the agent inside the program, which attach does not load; start the program with "
               "`linecost run --allocs`");
        return LC_EXIT_USAGE;
    }
    lc_reserve_standard_streams();
    lc_error error;
    lc_record_options options = lc_record_options_from(arguments);
    lc_recording recording;
    if (!lc_recording_create(&recording, &options, &error)) return lc_say_failure(&error);
    bool recorded =
        lc_record_process(&recording, (pid_t)pid, arguments->duration, arguments->quiet ? NULL : say_started, &error);
    if (recorded) lc_report_recording(&recording, arguments);
    int status = !recorded ? lc_say_failure(&error) : recording.saved ? LC_EXIT_OK : LC_EXIT_FAILURE;
    lc_recording_free(&recording);
    return status;
}
