#include <fcntl.h>
#include <inttypes.h>
#include <langinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "os/clock.h"
#include "os/process.h"
#include "query/quality.h"
#include "record/launch/command.h"
#include "record/transport/perf_events.h"

typedef enum { WORKS, LIMITED, BROKEN } health;

typedef struct {
    health health;
    lc_error finding;
    const char *remedy; /* or NULL */
} diagnosis;

enum { OLDEST_JULIA_MINOR = 10 };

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

static diagnosis try_julia(void) {
    diagnosis result = {.health = LIMITED, .remedy = "Get Julia 1.10 or later from julialang.org, and put it on PATH."};
    char *path = lc_find_executable("julia"), version[64] = "";
    lc_error_set(&result.finding, "not on PATH, which only `linecost run script.jl` needs");
    FILE *answer = path ? popen("julia --version 2>&1", "r") : NULL; /* NOLINT(cert-env33-c): a fixed command */
    if (answer) {
        static const char first_major[] = "julia version 1.";
        if (fgets(version, sizeof version, answer)) version[strcspn(version, "\n")] = '\0';
        pclose(answer);
        lc_error_set(&result.finding, "%s (%s)", version, path);
        if (lc_starts_with(version, first_major) &&
            strtol(version + strlen(first_major), NULL, 10) >= OLDEST_JULIA_MINOR)
            result = (diagnosis){WORKS, result.finding, NULL};
    }
    free(path);
    return result;
}

static diagnosis try_locale(void) {
    if (strcmp(nl_langinfo(CODESET), "UTF-8") == 0) return (diagnosis){WORKS, {"UTF-8"}, NULL};
    return (diagnosis){LIMITED, {"not UTF-8, so bars and names are drawn in ASCII"}, "Set LANG=C.UTF-8."};
}

static const struct {
    const char *subject;
    diagnosis (*examine)(void);
} examinations[] = {
    {"perf events", try_perf},
    {"Julia", try_julia},
    {"locale", try_locale},
    {"recording", try_recording}, /* last, because it leaves signals blocked */
};

int lc_command_doctor(const lc_arguments *arguments) {
    (void)arguments;
    static const char *const verdicts[] = {[WORKS] = "ok", [LIMITED] = "limited", [BROKEN] = "BROKEN"};
    int status = LC_EXIT_OK;
    for (size_t i = 0; i < LC_COUNT_OF(examinations); i++) {
        diagnosis result = examinations[i].examine();
        printf("%-8s %s: %s\n", verdicts[result.health], examinations[i].subject, result.finding.message);
        if (result.remedy) printf("%-8s %s\n", "", result.remedy);
        if (result.health == BROKEN) status = LC_EXIT_FAILURE;
    }
    return status;
}
