/* The recorder that a late-loaded agent starts. The agent reads our output to its end: the session's variable, or what
   went wrong. We then go on in the background until the agent stops us or its process ends. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "os/clock.h"
#include "os/process.h"
#include "record/out_of_memory.h"

#define LOOK_AT_PROCESS_EVERY (200 * LC_MILLISECOND)

/* Returns the CPU time that it used meanwhile. */
static int64_t wait_for_stop(lc_session *session, pid_t pid) {
    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
    bool has_clock = clock_getcpuclockid(pid, &clock) == 0;
    int64_t first = lc_clock_read(clock), last = first;
    for (bool recording = true; recording;) {
        lc_wait_for_change(&session->state, LC_SESSION_RECORDING, LOOK_AT_PROCESS_EVERY);
        int64_t now = lc_clock_read(clock);
        last = LC_MAX(last, now);
        recording = atomic_load(&session->state) == LC_SESSION_RECORDING && lc_process_lives(pid);
    }
    return has_clock ? last - first : 0;
}

static int record(lc_recording *recording, pid_t pid) {
    lc_error error;
    if (!lc_recording_open_output(recording, pid, &error)) return lc_say_failure(&error);
    lc_handle_out_of_memory(recording, NULL);
    lc_recording_begin(recording);
    (void)puts(recording->segment.variable);
    (void)fflush(stdout);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(fd);
    lc_reserve_standard_streams();
    lc_recording_end(recording, wait_for_stop(recording->segment.session, pid));
    return LC_EXIT_OK;
}

int lc_command_record_parent(const lc_arguments *arguments) {
    pid_t pid = getppid();
    /* Ctrl-C is for the program, and its pipes and files are not ours to keep open. */
    if (daemon(true, true) != 0) {
        lc_say("cannot start the recorder: %s", strerror(errno));
        return LC_EXIT_FAILURE;
    }
    lc_close_descriptors_from(STDERR_FILENO + 1);
    lc_reserve_standard_streams();
    lc_error error;
    lc_record_options options = lc_record_options_from(arguments);
    lc_recording recording;
    if (!lc_recording_create(&recording, &options, &error)) return lc_say_failure(&error);
    int status = record(&recording, pid);
    lc_recording_free(&recording);
    return status;
}
