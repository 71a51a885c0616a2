/* `linecost doctor`: checks what this machine lets linecost record. */
#include <fcntl.h>
#include <inttypes.h>
#include <langinfo.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "os/clock.h"
#include "query/quality.h"
#include "query/selection.h"
#include "record/launch/command.h"
#include "record/transport/perf_events.h"
#include "runtimes/record.h"

typedef enum { WORKS, LIMITED, BROKEN } health;

typedef struct {
    health health;
    lc_error finding;
    const char *remedy; /* or NULL */
} diagnosis;

/* Saves nothing. After a failure there is nothing to free. */
static bool record(lc_recording *recording, lc_record_options options, char *const *command, lc_error *error) {
    options.output = "/dev/null";
    options.rate = 1000;
    options.engine = "auto";
    if (!lc_recording_create(recording, &options, error)) return false;
    lc_command_outcome outcome;
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool recorded = lc_record_command(recording, command, &outcome, error);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0) close(output);
    if (recorded && outcome.exec_error)
        recorded = lc_fail(error, "cannot run %s: %s", command[0], strerror(outcome.exec_error));
    else if (recorded && outcome.status)
        recorded = lc_fail(error, "a short test program ended with status %d", outcome.status);
    if (!recorded) lc_recording_free(recording);
    return recorded;
}

/* Records a shell that counts, which tries the agent, the shared memory, the signal and the recorder all at once. */
static diagnosis try_recording(void) {
    diagnosis result = {.health = BROKEN};
    char *command[] = {"/bin/sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done", NULL};
    lc_recording recording;
    if (!record(&recording, (lc_record_options){0}, command, &result.finding)) return result;
    uint64_t samples = lc_measure_quality(recording.profile).samples;
    lc_error_set(&result.finding, "a short test program gave %" PRIu64 " samples", samples);
    if (samples) result.health = WORKS;
    if (!samples) result.remedy = "Linecost needs glibc, LD_PRELOAD and CPU timers.";
    lc_recording_free(&recording);
    return result;
}

static diagnosis check_answer(const lc_profile *profile, const lc_known_answer *answer) {
    lc_query query = {.metric = answer->metric};
    for (size_t i = 0; i < LC_COUNT_OF(answer->patterns) && answer->patterns[i]; i++)
        LC_PUSH(query.filters, ((lc_filter){LC_FILTER_UNDER, answer->patterns[i]}));
    diagnosis result = {.health = LIMITED};
    lc_selection selection;
    double cost = 0;
    if (lc_select(profile, &query, &selection, &result.finding)) {
        cost = selection.cost.value;
        lc_selection_free(&selection);
    }
    LC_ARRAY_FREE(query.filters);
    if (answer->least <= cost && cost <= answer->most) result.health = WORKS;
    const char *fault = cost ? ": the test program's figure was wrong" : ": missing from the test program's profile";
    lc_error_set(&result.finding, "%s%s", answer->feature, result.health == WORKS ? "" : fault);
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

static bool show_features(lc_runtime_id id) {
    const lc_known_program *program = lc_recorder_of[id]->known_program;
    const char *name = lc_runtimes[id]->name;
    diagnosis failure = {.health = BROKEN};
    lc_recording recording;
    lc_record_options options = {.wall = true, .zones = "", .allocations.wanted = true};
    if (!record(&recording, options, program->command, &failure.finding)) return show(name, failure);
    const lc_profile *profile = recording.profile;
    bool all_work = true;
    for (const lc_known_answer *answer = program->answers; answer->feature; answer++) {
        diagnosis result = check_answer(profile, answer);
        all_work &= result.health == WORKS;
        show(name, result);
    }
    /* They name each hook that is missing, and may tell why a feature has failed. */
    for (size_t i = 0; i < profile->notes.count; i++) {
        diagnosis note = {.health = LIMITED};
        lc_error_set(&note.finding, "%s", lc_profile_text(profile, profile->notes.items[i]));
        if (!all_work || strstr(note.finding.message, name)) show(name, note);
    }
    lc_recording_free(&recording);
    return true;
}

/* In a process of its own, because a recording leaves signals blocked. */
static bool show_features_apart(lc_runtime_id id) {
    (void)fflush(stdout);
    pid_t child = fork();
    if (!child) {
        bool works = show_features(id);
        (void)fflush(stdout);
        _exit(works ? LC_EXIT_OK : LC_EXIT_FAILURE);
    }
    int status;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)) return WEXITSTATUS(status) == LC_EXIT_OK;
    return show(lc_runtimes[id]->name, (diagnosis){BROKEN, {"a short test program could not be recorded"}, NULL});
}

int lc_command_doctor(const lc_arguments *arguments) {
    (void)arguments;
    bool works = show("perf events", try_perf());
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, check_installation) {
        diagnosis installation = try_runtime(lc_recorder_of[id]);
        works &= show(lc_runtimes[id]->name, installation);
        if (installation.health == WORKS && lc_recorder_of[id]->known_program) works &= show_features_apart(id);
    }
    works &= show("locale", try_locale());
    works &= show("recording", try_recording()); /* last, because it leaves signals blocked */
    return works ? LC_EXIT_OK : LC_EXIT_FAILURE;
}
