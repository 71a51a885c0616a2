#include "record/outside/sheltered_child.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"
#include "record/outside/attach.h"

/* It carries the status of a child that goes on. */
#define LEAVING_SIGNAL (SIGRTMIN + 1)

pid_t lc_sheltered_child_start(void) {
    sigset_t leaving;
    sigemptyset(&leaving);
    sigaddset(&leaving, LEAVING_SIGNAL);
    sigprocmask(SIG_BLOCK, &leaving, NULL);
    /* Were it ignored, the kernel would discard the child's status. */
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child != 0) return child;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) _exit(1);
    return 0;
}

int lc_sheltered_child_wait(pid_t child) {
    sigset_t awaited = lc_block_ending_signals();
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, LEAVING_SIGNAL);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    int status = 0;
    for (siginfo_t signal; waitpid(child, &status, WNOHANG) == 0;) {
        int number = sigwaitinfo(&awaited, &signal);
        if (number == LEAVING_SIGNAL && signal.si_pid == child) return signal.si_value.sival_int;
        if (number > 0 && number != SIGCHLD && number != LEAVING_SIGNAL) kill(child, number);
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void lc_sheltered_child_leave(pid_t parent, int status) {
    (void)fflush(NULL);
    lc_close_descriptors_from(0);
    if (getppid() == parent) sigqueue(parent, LEAVING_SIGNAL, (union sigval){.sival_int = status});
}
