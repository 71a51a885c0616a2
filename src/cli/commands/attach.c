/* `linecost attach`: records a process that is already running. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "os/process.h"
#include "record/outside/attach.h"
#include "record/outside/sheltered_child.h"
#include "record/tracy/attach.h"
#include "ui/tui/tui.h"

static void say_started(const lc_recording *recording __attribute__((unused)), pid_t pid) {
    lc_say("recording process %d; Ctrl-C ends the recording, and the process goes on", pid);
}

static void tell_parent(const lc_recording *recording, pid_t pid __attribute__((unused))) {
    (void)fputs(recording->output.path, stdout);
    (void)fflush(stdout);
}

/* `front` is the process that the user started. */
static int record(const lc_arguments *arguments, pid_t pid, pid_t front) {
    lc_error error;
    lc_record_options options = lc_record_options_from(arguments);
    if (options.tracy) options.tracy = LC_TRACY_ALONE;
    lc_recording recording;
    if (!lc_recording_create(&recording, &options, &error)) return lc_say_failure(&error);
    /* The interface follows the file by its name. */
    recording.output.insists = arguments->tui;
    lc_on_start *on_start = arguments->tui ? tell_parent : arguments->quiet ? NULL : say_started;
    bool recorded = options.tracy ? lc_record_tracy_client(&recording, arguments->operands[0], arguments->duration,
                                                           on_start, &error)
                                  : lc_record_process(&recording, pid, arguments->duration, on_start, &error);
    if (recorded && !arguments->tui) lc_report_recording(&recording, arguments);
    int status = !recorded ? lc_say_failure(&error) : recording.saved ? LC_EXIT_OK : LC_EXIT_FAILURE;
    bool lingers = recording.has_lingering_thread;
    pthread_t lingering = recording.lingering_thread;
    if (lingers && !arguments->quiet && !arguments->tui)
        lc_say("a sample met a read or write that is still blocked; process %d sees it through, and then ends",
               getpid());
    lc_recording_free(&recording);
    if (lingers) {
        lc_sheltered_child_leave(front, status);
        pthread_join(lingering, NULL);
    }
    return status;
}

static int say_no_recorder(void) {
    lc_say("cannot start the recorder; `ulimit -u` may be too low");
    return LC_EXIT_FAILURE;
}

/* A tracer that is killed cannot undo what its stop did to a system call, so it is not the process that users kill. */
static int record_in_child(const lc_arguments *arguments, pid_t pid) {
    pid_t front = getpid(), recorder = lc_sheltered_child_start();
    if (recorder == 0) exit(record(arguments, pid, front));
    return recorder < 0 ? say_no_recorder() : lc_sheltered_child_wait(recorder);
}

/* A child records, and the interface follows its file as it would any other. Ctrl-Z and an editor then stop only us. */
static int watch(const lc_arguments *arguments, pid_t pid) {
    lc_error error;
    int ends[2];
    if (!lc_tui_can_run(&error)) return lc_say_failure(&error);
    pid_t front = getpid(), recorder = pipe2(ends, O_CLOEXEC) == 0 ? lc_sheltered_child_start() : -1;
    if (recorder < 0) return say_no_recorder();
    if (recorder == 0) {
        dup2(ends[1], STDOUT_FILENO);
        exit(record(arguments, pid, front));
    }
    close(ends[1]);
    char path[PATH_MAX] = "";
    bool is_recording = read(ends[0], path, sizeof path - 1) > 0;
    bool shown = is_recording &&
                 lc_run_tui(&(lc_tui_options){.path = path, .query = &arguments->query, .recent_only = true}, &error);
    kill(recorder, SIGTERM);
    int status = lc_sheltered_child_wait(recorder);
    if (shown && !arguments->quiet) lc_say(status ? "%s could not be saved whole" : "saved to %s", path);
    if (is_recording && !shown) lc_say_failure(&error);
    close(ends[0]);
    return shown && !status ? LC_EXIT_OK : LC_EXIT_FAILURE;
}

static int attach_to_tracy(const lc_arguments *arguments) {
    if (arguments->tui || arguments->record.wall || arguments->record.infer || arguments->record.allocations.wanted) {
        lc_say("attach --tracy takes only what the client sends; for --wall, --allocs or --infer use `linecost run "
               "--tracy`, and for --tui open the growing file with `linecost tui`");
        return LC_EXIT_USAGE;
    }
    lc_reserve_standard_streams();
    return record(arguments, 0, getpid());
}

int lc_command_attach(const lc_arguments *arguments) {
    if (arguments->tracy) return attach_to_tracy(arguments);
    char *end;
    long pid = strtol(arguments->operands[0], &end, 10);
    if (*end || pid < 1 || pid > INT_MAX) {
        lc_say("attach takes a pid, not '%s'; `pgrep -a NAME` lists the pids of a program", arguments->operands[0]);
        return LC_EXIT_USAGE;
    }
    const char *option = arguments->record.zones ? "zones" : arguments->refused;
    if (option) {
        lc_say("--%s needs the agent inside the program, which attach does not load; start the program with "
               "`linecost run --%s`",
               option, option);
        return LC_EXIT_USAGE;
    }
    lc_reserve_standard_streams();
    return (arguments->tui ? watch : record_in_child)(arguments, (pid_t)pid);
}
