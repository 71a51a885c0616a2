/* Truth: it prints "ready", and works until it is sent a line, in a way that a tracer could disturb. It then prints
   "unharmed", unless a call failed or a signal went missing.
   Usage: bystander waits|signals|churn|system|secret */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t signals;

static void count(int number) {
    signals += number == SIGUSR1;
}

/* Neither call is restarted after a stop, and it is forever about to enter one. */
NOINLINE void waits(void) {
    int events = epoll_create1(0);
    sigset_t none;
    sigemptyset(&none);
    BURN(50000);
    REQUIRE(epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0);
    for (int i = 0; i < 20; i++) {
        BURN(20000);
        REQUIRE(sigtimedwait(&none, NULL, &(struct timespec){0, 1}) < 0 && errno == EAGAIN);
    }
    close(events);
}

NOINLINE void signalling(void) {
    signals = 0;
    for (int i = 0; i < 1000; i++) raise(SIGUSR1);
    REQUIRE(signals == 1000);
}

static void *spinning(void *unused) {
    BURN(3000000);
    return unused;
}

/* A child whose second thread calls exec while its first is running. */
static void *replacing(void *unused) {
    BURN(3000000);
    execl("/bin/sh", "sh", "-c", "exit 5", NULL);
    return unused;
}

NOINLINE void churn(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, spinning, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        BURN(40000000);
        REQUIRE(pthread_create(&thread, NULL, replacing, NULL) == 0);
        for (;;) BURN(1000);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 5);
}

NOINLINE void in_kernel(void) {
    FOR_SECONDS(0.02) for (int i = 0; i < 20; i++) close(open("/proc/self/maps", O_RDONLY));
    NO_TAIL_CALL();
}

NOINLINE void in_user_code(void) {
    BURN_SECONDS(0.02);
}

static void half_in_kernel(void) {
    in_kernel();
    in_user_code();
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    signal(SIGUSR1, count);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (strcmp(argv[1], "secret") == 0) prctl(PR_SET_DUMPABLE, 0);
    void (*work)(void) = strcmp(argv[1], "signals") == 0  ? signalling
                         : strcmp(argv[1], "churn") == 0  ? churn
                         : strcmp(argv[1], "system") == 0 ? half_in_kernel
                                                          : waits;
    dprintf(STDOUT_FILENO, "ready\n");
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0) work();
    puts("unharmed");
}
