#include "record/launch/signal_probe.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"

static _Noreturn void answer_questions(int socket) {
    /* So that `pkill linecost` signals the recorder alone. */
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    /* Whoever waits for the end of one of the program's pipes must not wait for us. */
    socket = dup2(socket, STDIN_FILENO);
    lc_close_descriptors_from(STDIN_FILENO + 1);
    for (unsigned char signal; read(socket, &signal, 1) == 1;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, signal);
        bool saw = sigtimedwait(&asked, NULL, &(struct timespec){0, 20 * LC_MILLISECOND}) == signal;
        send(socket, &saw, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

lc_signal_probe lc_signal_probe_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return (lc_signal_probe){-1, -1};
    pid_t pid = fork();
    close(ends[pid != 0]);
    if (pid == 0) answer_questions(ends[1]);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    return (lc_signal_probe){pid, ends[0]};
}

bool lc_signal_probe_saw(const lc_signal_probe *probe, int signal) {
    unsigned char question = (unsigned char)signal, answer = 0;
    return send(probe->socket, &question, 1, MSG_NOSIGNAL) == 1 && read(probe->socket, &answer, 1) == 1 && answer;
}

void lc_signal_probe_stop(lc_signal_probe *probe) {
    if (probe->socket >= 0) close(probe->socket);
    if (probe->pid > 0 && kill(probe->pid, SIGKILL) == 0) waitpid(probe->pid, NULL, 0);
    *probe = (lc_signal_probe){-1, -1};
}
