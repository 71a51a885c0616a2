/* Has a pool that ends its thread before each fork and starts one after, much as OpenBLAS does. Then it loads the
   agent, and forks twice. Truth: it finishes, and in_child() gets 0.2 s in all.
   Usage: late_fork AGENT LINECOST */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static pthread_t pool;
static sem_t leave;

static void *idle(void *unused) {
    sem_wait(&leave);
    return unused;
}

static void start_pool(void) {
    REQUIRE(pthread_create(&pool, NULL, idle, NULL) == 0);
}

static void end_pool(void) {
    sem_post(&leave);
    pthread_join(pool, NULL);
}

NOINLINE void in_child(void) {
    BURN_SECONDS(0.1);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    sem_init(&leave, 0, 0);
    pthread_atfork(end_pool, start_pool, NULL);
    void *agent = dlopen(argv[1], RTLD_NOW);
    REQUIRE(agent);
    const char *(*start)(const char *, const char **) = dlsym(agent, "linecost_start");
    const char *(*stop)(void) = dlsym(agent, "linecost_stop");
    REQUIRE(!start(argv[2], NULL));
    start_pool();
    for (int round = 0; round < 2; round++) {
        if (fork() == 0) {
            in_child();
            _exit(0);
        }
        wait(NULL);
    }
    REQUIRE(!stop());
}
