/* `linecost doctor`: checks what this machine lets linecost record. */
#include <fcntl.h>
#include <inttypes.h>
#include <langinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "os/clock.h"
#include "query/quality.h"
#include "record/launch/command.h"
#include "record/transport/perf_events.h"
#include "runtimes/record.h"

typedef enum { WORKS, LIMITED, BROKEN } health;

typedef struct {
    health health;
    lc_error finding;
    const char *remedy; /* or NULL */
} diagnosis;

/* Records a shell that counts, which tries the agent, the shared memory, the signal and the recorder all at once. */
static diagnosis try_recording(void) {
    diagnosis result = {.health = BROKEN};
    char *command[] = {"/bin/sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done", NULL};
    lc_recording recording;
    if (!lc_recording_create(&recording, &(lc_record_options){.output = "/dev/null", .rate = 1000, .engine = "auto"},
                             &result.finding))
        return result;
    lc_command_outcome outcome;
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool recorded = lc_record_command(&recording, command, &outcome, &result.finding);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0) close(output);
    if (recorded) {
        uint64_t samples = lc_measure_quality(recording.profile).samples;
        lc_error_set(&result.finding, "a short test program gave %" PRIu64 " samples", samples);
        if (samples) result.health = WORKS;
        if (!samples) result.remedy = "Linecost needs /bin/sh for this test, and glibc, LD_PRELOAD and CPU timers.";
    }
    lc_recording_free(&recording);
    return result;
}

static diagnosis try_perf(void) {
    diagnosis result = {.health = WORKS};
    if (lc_perf_is_allowed(&result.finding)) {
        lc_error_set(&result.finding, "allowed, so any rate can be reached");
        return result;
    }
    result.health = LIMITED;
    lc_error_set(&result.finding, "%s, so the timer takes %" PRId64 " samples a second at most", result.finding.message,
                 LC_SECOND / lc_kernel_tick());
    result.remedy = "Its results are as true; run for longer to get as many samples. For more, an administrator can "
                    "set `sysctl kernel.perf_event_paranoid=2`, or give a container `--cap-add PERFMON`.";
    return result;
}

static diagnosis try_runtime(const lc_runtime_recorder *runtime) {
    diagnosis result = {.health = WORKS};
    if (runtime->check_installation(&result.finding)) return result;
    return (diagnosis){LIMITED, result.finding, runtime->installation_advice};
}

static diagnosis try_locale(void) {
    if (strcmp(nl_langinfo(CODESET), "UTF-8") == 0) return (diagnosis){WORKS, {"UTF-8"}, NULL};
    return (diagnosis){LIMITED, {"not UTF-8, so bars and names are drawn in ASCII"}, "Set LANG=C.UTF-8."};
}

/* False if it is broken. */
static bool show(const char *subject, diagnosis result) {
    static const char *const verdicts[] = {[WORKS] = "ok", [LIMITED] = "limited", [BROKEN] = "BROKEN"};
    printf("%-8s %s: %s\n", verdicts[result.health], subject, result.finding.message);
    if (result.remedy) printf("%-8s %s\n", "", result.remedy);
    return result.health != BROKEN;
}

int lc_command_doctor(const lc_arguments *arguments) {
    (void)arguments;
    bool works = show("perf events", try_perf());
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, check_installation)
        works &= show(lc_runtimes[id]->name, try_runtime(lc_recorder_of[id]));
    works &= show("locale", try_locale());
    works &= show("recording", try_recording()); /* last, because it leaves signals blocked */
    return works ? LC_EXIT_OK : LC_EXIT_FAILURE;
}
