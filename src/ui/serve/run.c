#include "ui/serve/run.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "format/format.h"
#include "os/clock.h"
#include "query/quality.h"
#include "ui/serve/cache.h"
#include "ui/serve/parent_channel.h"

/* Julia leaves a loop that never allocates only after several signals in quick succession. */
enum { SIGNALS_TO_FORCE = 6 };

#define TIME_TO_ANSWER (300 * LC_MILLISECOND)
#define TIME_BETWEEN_SIGNALS (50 * LC_MILLISECOND)

static void replace(char **text, char *with) {
    free(*text);
    *text = with;
}

static void ask_session(const lc_run *run, const lc_box_input *input) {
    lc_buffer body = {0};
    lc_buffer_format(&body, "%s\n", run->console.device);
    for (size_t i = 0; input->offered[i].option; i++)
        if (input->extras & 1U << i) lc_buffer_format(&body, "%s ", input->offered[i].checkbox.name);
    lc_buffer_format(&body, "\n%s", input->text);
    lc_parent_channel_send("run", lc_buffer_text(&body));
    LC_ARRAY_FREE(body);
}

/* Returns the path that the profile will have. */
static char *start_command(lc_run *run, const lc_box_input *input, lc_error *error) {
    lc_arena arena = {0};
    char *profile = lc_cache_new(LC_CACHE_PROFILE, error);
    char **command = profile ? lc_box_input_command(input, profile, &arena, error) : NULL;
    if (!command || !lc_supervisor_start(&run->supervisor, command, run->console.writing, error))
        replace(&profile, NULL);
    lc_arena_free(&arena);
    return profile;
}

static void free_texts(const lc_run *run) {
    free(run->text);
    free(run->profile);
    free(run->message);
}

bool lc_run_start(lc_run *run, const lc_box_input *input, bool has_session, lc_error *error) {
    bool in_session = has_session && input->language;
    char *profile = NULL;
    if (!lc_console_reset(&run->console, error) || (!in_session && !(profile = start_command(run, input, error))))
        return false;
    free_texts(run);
    *run = (lc_run){.number = run->number + 1,
                    .phase = in_session ? LC_RUN_WAITING : LC_RUN_RUNNING,
                    .text = lc_format("%s", input->text),
                    .language = input->language,
                    .in_session = in_session,
                    .extras = input->extras,
                    .started_at = lc_now(),
                    .profile = profile,
                    .console = run->console,
                    .supervisor = run->supervisor};
    if (in_session) ask_session(run, input);
    return true;
}

static void plan_interrupts(lc_run *run) {
    run->interrupts = !run->is_evaluating || !run->stops ? 0 : run->stops > 1 ? SIGNALS_TO_FORCE : 1;
    run->next_interrupt = lc_now() + TIME_TO_ANSWER;
}

/* Code that waits is stopped by a message. Code that computes never reads it, and gets a signal. */
void lc_run_stop(lc_run *run) {
    if (!lc_run_is_active(run)) return;
    run->stops++;
    if (run->in_session)
        lc_parent_channel_send("stop", "");
    else
        lc_supervisor_stop(&run->supervisor);
    plan_interrupts(run);
}

void lc_run_interrupt(lc_run *run) {
    if (!run->interrupts || lc_now() < run->next_interrupt) return;
    kill(getppid(), SIGINT);
    run->interrupts--;
    run->next_interrupt = lc_now() + TIME_BETWEEN_SIGNALS;
}

/* Returns whether the profile holds anything, of any metric. */
static bool count_samples(lc_run *run) {
    lc_error not_yet;
    lc_follower_begin_reading(&run->follower, run->profile);
    lc_profile *profile = run->profile ? lc_load_profile(run->profile, true, &not_yet) : NULL;
    bool any = profile && profile->samples.count;
    if (profile) run->samples = lc_measure_quality(profile).samples;
    lc_follower_end_reading(&run->follower, profile);
    lc_profile_free(profile);
    return any;
}

void lc_run_count_samples(lc_run *run) {
    if (run->phase == LC_RUN_RUNNING && lc_follower_is_due(&run->follower, run->profile)) count_samples(run);
}

bool lc_run_show(lc_run *run, lc_current_profile *current, lc_error *error) {
    /* Code that ran in the middle of the session's recording is a part of that one. */
    bool is_part = run->in_session &&
                   (run->follower.is_unfinished || (current->followed && strcmp(current->followed, run->profile) == 0));
    if (is_part ? !lc_current_profile_open(current, run->profile, error)
                : !lc_current_profile_open_run(current, run->profile, run->text, !run->in_session, error))
        return false;
    run->is_unseen = false;
    run->serial = current->serial;
    return true;
}

/* Takes `failure`, which is NULL after a success. */
static void end_run(lc_run *run, lc_current_profile *current, char *failure) {
    lc_console_read(&run->console);
    run->ended_at = lc_now();
    run->is_evaluating = false;
    run->interrupts = 0;
    run->phase = run->stops ? LC_RUN_STOPPED : failure ? LC_RUN_FAILED : LC_RUN_DONE;
    run->message = failure;
    run->serial = current->serial;
    bool any = count_samples(run);
    lc_error error;
    if (run->phase == LC_RUN_FAILED) {
        run->is_unseen = any;
    } else if (!any) {
        replace(&run->message, lc_format("It ended before any sample was taken."));
    } else if (lc_run_show(run, current, &error)) {
        replace(&run->message, NULL);
    } else {
        run->phase = LC_RUN_FAILED;
        replace(&run->message, lc_format("%s", error.message));
    }
}

static char *describe_status(int status) {
    const char *signal = status > 128 && status - 128 < SIGRTMIN ? strsignal(status - 128) : NULL;
    if (signal) return lc_format("It ended with status %d (%s).", status, signal);
    return status ? lc_format("It ended with status %d.", status) : NULL;
}

void lc_run_collect(lc_run *run, lc_current_profile *current) {
    end_run(run, current, describe_status(lc_supervisor_wait(&run->supervisor)));
}

void lc_run_handle_message(lc_run *run, lc_current_profile *current, const char *word, const char *body) {
    if (!run->in_session || !lc_run_is_active(run)) return;
    if (strcmp(word, "started") == 0) {
        run->phase = LC_RUN_RUNNING;
        run->started_at = lc_now();
        run->is_evaluating = true;
        replace(&run->profile, *body ? lc_format("%s", body) : NULL);
        plan_interrupts(run);
    } else if (strcmp(word, "recording") == 0) {
        replace(&run->profile, lc_format("%s", body));
    } else if (strcmp(word, "heard") == 0) {
        run->interrupts = 0;
    } else if (strcmp(word, "evaluated") == 0) {
        run->is_evaluating = false;
        run->interrupts = 0;
    } else if (strcmp(word, "ended") == 0) {
        end_run(run, current, *body ? lc_format("%s", body) : NULL);
    }
}

void lc_run_free(lc_run *run) {
    if (run->supervisor.pid) {
        lc_supervisor_stop(&run->supervisor);
        /* A program that cannot write its last words would not end. */
        struct pollfd watched[] = {{run->supervisor.control, POLLIN, 0}, {run->console.reading, POLLIN, 0}};
        while (poll(watched, LC_COUNT_OF(watched), -1) > 0 && !watched[0].revents) lc_console_read(&run->console);
        lc_supervisor_wait(&run->supervisor);
    }
    lc_console_close(&run->console);
    free_texts(run);
}
