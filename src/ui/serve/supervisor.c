#include "ui/serve/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/tasks.h"

enum { CONTROL_FD = 3, EXIT_NOT_STARTED = 127 };

/* For the program to heed Ctrl-C, and then for the recorder to finish its file. */
#define TIME_TO_END (2 * LC_SECOND)
#define TIME_TO_SAVE (5 * LC_SECOND)
#define NO_LIMIT INT64_C(-1)

_Noreturn void lc_exec_in_child(char *const *command) {
    for (int number = 1; number < NSIG; number++) (void)signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    lc_close_descriptors_from(STDERR_FILENO + 1);
    execvp(command[0], command);
    dprintf(STDERR_FILENO, "linecost: cannot run %s: %s\n", command[0], strerror(errno));
    _exit(EXIT_NOT_STARTED);
}

/* Reaps the orphans that have ended. The command itself stays, so that its id names nobody else. */
static bool has_ended(pid_t command) {
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == command) return true;
        if (!ended.si_pid) return false;
        waitpid(ended.si_pid, NULL, 0);
    }
}

/* With no limit it gives up when the server shuts its end of the control socket. */
static bool wait_for(pid_t command, int child_signals, int64_t limit) {
    for (int64_t deadline = lc_now() + limit; !has_ended(command);) {
        int64_t left = deadline - lc_now();
        if (limit != NO_LIMIT && left <= 0) return false;
        struct pollfd watched[] = {{child_signals, POLLIN, 0}, {limit == NO_LIMIT ? CONTROL_FD : -1, POLLIN, 0}};
        poll(watched, LC_COUNT_OF(watched), limit == NO_LIMIT ? -1 : (int)(left / LC_MILLISECOND) + 1);
        if (watched[1].revents) return false;
        struct signalfd_siginfo signal;
        if (watched[0].revents && read(child_signals, &signal, sizeof signal) < 0) return false;
    }
    return true;
}

/* Returns how many there were. */
static size_t kill_children(pid_t parent) {
    lc_ids children = {0};
    lc_list_children(parent, &children);
    size_t killed = 0;
    for (size_t i = 0; i < children.count; i++) killed += kill(children.items[i], SIGKILL) == 0;
    LC_ARRAY_FREE(children);
    return killed;
}

static int keep(pid_t command, int child_signals) {
    if (!wait_for(command, child_signals, NO_LIMIT)) {
        kill(-command, SIGINT);
        kill(-command, SIGCONT);
        if (!wait_for(command, child_signals, TIME_TO_END)) {
            kill_children(command);
            wait_for(command, child_signals, TIME_TO_SAVE);
        }
    }
    int status = 0;
    kill(-command, SIGKILL);
    waitpid(command, &status, 0);
    /* The children of each one that dies become ours. */
    while (kill_children(getpid())) wait(NULL);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static _Noreturn void supervise(char *const *command, int output, int control) {
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "run-supervisor");
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(control, CONTROL_FD);
    lc_close_descriptors_from(CONTROL_FD + 1);

    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    int child_signals = signalfd(-1, &signals, SFD_CLOEXEC);
    pid_t child = child_signals < 0 ? -1 : fork();
    if (child < 0) {
        dprintf(STDERR_FILENO, "linecost: cannot start a process: %s\n", strerror(errno));
        _exit(EXIT_NOT_STARTED);
    }
    /* Both do this, since either may run first. */
    setpgid(child, child);
    if (child) _exit(keep(child, child_signals));
    /* The output is a terminal only so that it comes line by line. */
    setenv("TERM", "dumb", 1);
    lc_exec_in_child(command);
}

bool lc_supervisor_start(lc_supervisor *supervisor, char *const *command, int output, lc_error *error) {
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) supervise(command, output, ends[1]);
    if (pid < 0) lc_error_set(error, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    if (pid < 0) close(ends[0]);
    *supervisor = (lc_supervisor){LC_MAX(pid, 0), ends[0]};
    return pid > 0;
}

void lc_supervisor_stop(const lc_supervisor *supervisor) {
    shutdown(supervisor->control, SHUT_WR);
}

int lc_supervisor_wait(lc_supervisor *supervisor) {
    int status = 0;
    waitpid(supervisor->pid, &status, 0);
    close(supervisor->control);
    *supervisor = (lc_supervisor){0};
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
