/* Loads the agent into itself and records twice: sparsely to first.lcp, and then exactly.
   Truth: second() makes 1000 allocations. A fork handler that is older than the agent frees a block in a child.
   Usage: late_allocs AGENT LINECOST */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keep.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): on purpose */

static void *held;

NOINLINE void first(void) {
    CHURN(1000000, 1000);
    NO_TAIL_CALL();
}

NOINLINE void second(void) {
    CHURN(1000, 8);
    NO_TAIL_CALL();
}

static void drop_held(void) {
    free(held);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    pthread_atfork(NULL, NULL, drop_held);
    void *agent = dlopen(argv[1], RTLD_NOW);
    REQUIRE(agent);
    const char *(*start)(const char *, const char **) = dlsym(agent, "linecost_start");
    const char *(*stop)(void) = dlsym(agent, "linecost_stop");

    REQUIRE(!start(argv[2], (const char *[]){"--allocs=1000000", "-o", "first.lcp", NULL}));
    first();
    REQUIRE(!stop() && !start(argv[2], (const char *[]){"--allocs=all", NULL}));
    second();
    held = keep(malloc(100));
    pid_t child = fork();
    if (!child) _exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0 && !stop());
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
