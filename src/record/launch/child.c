#include "record/launch/child.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"

static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

static _Noreturn void become(const lc_child *child, int gate, char *const *command, char *const *environment,
                             const struct sigaction *child_action) {
    char leave;
    if (read(gate, &leave, 1) != 1) _exit(1);
    sigaction(SIGCHLD, child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
    execvpe(command[0], command, environment);
    int cause = errno;
    send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(1);
}

bool lc_child_prepare(lc_child *child, char *const *command, char *const *environment, lc_error *error) {
    sigemptyset(&child->awaited);
    sigaddset(&child->awaited, SIGCHLD);
    for (size_t i = 0; i < LC_COUNT_OF(passed_on); i++) sigaddset(&child->awaited, passed_on[i]);
    sigprocmask(SIG_BLOCK, &child->awaited, &child->original_mask);
    /* Were it ignored, the kernel would discard the child's status. */
    struct sigaction child_action;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);
    child->probe = lc_signal_probe_start();

    int ends[2] = {-1, -1};
    child->pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    int cause = errno;
    close(ends[child->pid != 0]);
    if (child->pid == 0) become(child, ends[1], command, environment, &child_action);
    child->gate = ends[0];
    if (child->pid > 0) return true;
    lc_child_abandon(child);
    return lc_fail(error, "cannot start %s: %s", command[0], strerror(cause));
}

void lc_child_abandon(lc_child *child) {
    close(child->gate);
    if (child->pid > 0) waitpid(child->pid, NULL, 0);
    lc_signal_probe_stop(&child->probe);
}

int lc_child_start(lc_child *child) {
    int cause = 0;
    lc_close_inherited_descriptors();
    send(child->gate, "", 1, MSG_NOSIGNAL);
    if (read(child->gate, &cause, sizeof cause) == sizeof cause)
        lc_child_abandon(child);
    else
        close(child->gate);
    return cause;
}

static void pass_on(const lc_child *child, const siginfo_t *signal) {
    bool to_whole_job = lc_signal_probe_saw(&child->probe, signal->si_signo);
    /* A program that signals its parent does not mean itself. One that has left our group misses what the group gets.
     */
    if (signal->si_code == SI_USER && signal->si_pid == child->pid) return;
    if (!to_whole_job || getpgid(child->pid) != getpgrp()) kill(child->pid, signal->si_signo);
}

static int64_t nanoseconds(struct timeval time) {
    return time.tv_sec * LC_SECOND + time.tv_usec * 1000;
}

/* It only peeks, since some stops are for the thread that samples the child with ptrace. */
static bool peek_at(const lc_child *child, siginfo_t *change) {
    *change = (siginfo_t){0};
    return waitid(P_PID, (id_t)child->pid, change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) == 0;
}

/* The whole job may be stopped and continued at any point in here. So the signal is made pending before the child is
   looked at again: from then on, SIGCONT discards it. */
static void stop_with(const lc_child *child, int signal) {
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_BLOCK, &only, &before);
    (void)raise(signal);
    siginfo_t change;
    if (!peek_at(child, &change) || change.si_code != CLD_STOPPED) sigtimedwait(&only, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_until_ended(const lc_child *child) {
    for (siginfo_t signal = {.si_signo = SIGCHLD};;) {
        siginfo_t change;
        if (!peek_at(child, &change)) return;
        if (change.si_pid && change.si_code != CLD_STOPPED && change.si_code != CLD_TRAPPED) return;
        /* A program that suspends itself expects the shell to take over, and the shell watches us. */
        if (signal.si_signo == SIGCHLD && change.si_code == CLD_STOPPED && change.si_status != SIGSTOP)
            stop_with(child, change.si_status);
        if (sigwaitinfo(&child->awaited, &signal) < 0)
            signal.si_signo = 0;
        else if (signal.si_signo != SIGCHLD)
            pass_on(child, &signal);
    }
}

lc_ending lc_child_wait(lc_child *child) {
    int status = 0;
    struct rusage usage = {0};
    wait_until_ended(child);
    wait4(child->pid, &status, 0, &usage);
    lc_signal_probe_stop(&child->probe);
    return (lc_ending){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                       nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), usage.ru_maxrss * 1024,
                       WIFSIGNALED(status)};
}

bool lc_was_interrupted(lc_ending ending) {
    return ending.was_killed && ending.status == 128 + SIGINT;
}

void lc_die_of_interrupt(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGINT);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}
