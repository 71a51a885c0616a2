#include "record/outside/attach.h"

#include <signal.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/tasks.h"
#include "record/launch/credentials.h"
#include "record/launch/process_command.h"
#include "record/out_of_memory.h"
#include "record/outside/observer.h"

#define LOOK_AT_PROCESS_EVERY (50 * LC_MILLISECOND)

static bool check_pid(pid_t pid, lc_error *error) {
    lc_task_status status;
    if (!lc_read_task_status(pid, pid, &status) || pid == getpid() || pid == getppid())
        return lc_fail(error, "there is no process %d; `pgrep -a NAME` lists the pids of a program", pid);
    if (status.process != pid)
        return lc_fail(error, "%d is a thread of process %d; attach to that, and choose with --thread afterwards", pid,
                       status.process);
    return lc_process_lives(pid) || lc_fail(error, "process %d has ended; use `linecost run` to start it again", pid);
}

static void note_command(lc_recording *recording, pid_t pid) {
    char line[4096];
    lc_read_process_command(pid, line, sizeof line);
    char *masked = lc_mask_title(line);
    lc_recording_set_command(recording, masked);
    free(masked);
}

static bool lives(const void *pid) {
    return lc_process_lives(*(const pid_t *)pid);
}

void lc_wait_for_ending(const sigset_t *endings, int64_t duration, bool (*goes_on)(const void *target),
                        const void *target) {
    int64_t end = duration ? lc_now() + duration : INT64_MAX;
    for (int64_t left; (left = end - lc_now()) > 0 && goes_on(target);)
        if (sigtimedwait(endings, NULL, &(struct timespec){0, LC_MIN(left, LOOK_AT_PROCESS_EVERY)}) > 0) return;
}

/* One that we were started to ignore, as by nohup, stays ignored. */
sigset_t lc_block_ending_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t endings;
    sigemptyset(&endings);
    for (size_t i = 0; i < LC_COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&endings, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &endings, NULL);
    return endings;
}

bool lc_record_process(lc_recording *recording, pid_t pid, int64_t duration, lc_on_start *on_start, lc_error *error) {
    if (!check_pid(pid, error)) return false;
    sigset_t endings = lc_block_ending_signals();
    lc_raise_descriptor_limit();
    if (!lc_recording_open_output(recording, pid, error)) return false;
    lc_observer *observer = lc_observer_attach(recording, pid, error);
    if (!observer) return false;
    note_command(recording, pid);

    lc_handle_out_of_memory(recording, NULL);
    lc_observer_start(observer);
    lc_recording_begin(recording);
    if (on_start) on_start(recording, pid);
    lc_wait_for_ending(&endings, duration, lives, &pid);
    lc_recording_end(recording, lc_observer_end(observer));
    return true;
}
