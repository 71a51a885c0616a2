/* Loads the agent into itself while a thread is running, and records twice, to first.lcp and linecost.lcp.
   Truth, in each: was_running() and in_deep_thread() get half. The second runs on a thread that a library opened with
   RTLD_DEEPBIND starts. unrecorded() runs between the two, and in_child() in a child during the second.
   Usage: late_load AGENT LINECOST LIBRARY */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { WORK = 300000000 };
static pthread_barrier_t turn;

NOINLINE void was_running(void) {
    BURN(WORK);
}

NOINLINE void unrecorded(void) {
    BURN(WORK / 4);
}

NOINLINE void in_child(void) {
    BURN(WORK / 2);
}

static void *worker(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        pthread_barrier_wait(&turn);
        was_running();
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static void must(const char *failure) {
    if (!failure) return;
    fprintf(stderr, "%s\n", failure);
    exit(1);
}

static void *load(const char *path, int flags) {
    void *library = dlopen(path, flags);
    if (!library) must(dlerror());
    return library;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&thread, NULL, worker, NULL);
    void *library = load(argv[3], RTLD_NOW | RTLD_DEEPBIND), *agent = load(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
    const char *(*start)(const char *, const char **) = dlsym(agent, "linecost_start");
    const char *(*stop)(void) = dlsym(agent, "linecost_stop");

    for (int round = 0; round < 2; round++) {
        must(start(argv[2], (const char *[]){"-o", round ? "linecost.lcp" : "first.lcp", NULL}));
        /* The library was bound before the agent came in the first round, and after it in the second. */
        if (round) {
            dlclose(library);
            library = load(argv[3], RTLD_LAZY | RTLD_DEEPBIND);
        }
        pthread_barrier_wait(&turn);
        ((void (*)(long))dlsym(library, "run"))(WORK);
        pthread_barrier_wait(&turn);
        if (round && fork() == 0) {
            in_child();
            _exit(0);
        }
        while (wait(NULL) > 0) continue;
        must(stop());
        unrecorded();
    }
    /* glibc carries this to every thread with the signal that the agent shares. */
    return setgid(getgid()) != 0;
}
