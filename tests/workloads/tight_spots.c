/* Truth: each mode does its work in spin(), and ends with status 0. Usage: tight_spots coroutine|jump|aio */
#include <aio.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

NOINLINE void spin(void) {
    BURN(300000000);
}

/* No signal frame fits on its stack, and the program must not learn of ours. */
static int coroutine(void) {
    static struct { char below[8192], stack[1024]; } memory;
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = memory.stack, .ss_size = sizeof memory.stack};
    callee.uc_link = &caller;
    makecontext(&callee, spin, 0);
    swapcontext(&caller, &callee);
    for (size_t i = 0; i < sizeof memory.below; i++)
        if (memory.below[i]) return 1;
    stack_t alternate;
    return sigaltstack(NULL, &alternate) != 0 || alternate.ss_flags != SS_DISABLE;
}

static jmp_buf recovery;

static void recover(int signal) {
    _longjmp(recovery, signal);
}

static void *change_group(void *failed) {
    *(int *)failed = setgid(getgid()) != 0;
    return NULL;
}

/* Leaves a handler on a small alternate stack without restoring the mask. setgid then needs every thread to answer. */
static int jump(void) {
    static char stack[16384];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK | SA_NODEFER}, NULL);
    if (!_setjmp(recovery)) raise(SIGUSR1);
    spin();
    int failed = 1;
    pthread_t thread;
    return pthread_create(&thread, NULL, change_group, &failed) || pthread_join(thread, NULL) || failed;
}

/* glibc starts the process's first thread by itself. */
static int aio(void) {
    static char byte;
    static struct aiocb request = {.aio_buf = &byte, .aio_nbytes = 1};
    int failed = aio_read(&request);
    spin();
    return failed;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    if (strcmp(argv[1], "coroutine") == 0) return coroutine();
    return strcmp(argv[1], "jump") == 0 ? jump() : aio();
}
