/* blas_callers FIRST SECOND: two copies of OpenBLAS, or one named twice, each with three threads. Two threads call them
   at once. Each has a worker run a function of its own: for_early() for early(), and for_late() for late(). */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "burn.h"

/* Runs the function once on the caller, with the first argument, and then on a worker with the second. */
typedef int in_parallel(int threads, void (*function)(char *), char *arguments, int stride);

static char is_worker[] = {0, 1};
static atomic_int started;

static NOINLINE void for_early(char *on_worker) {
    started += *on_worker;
    while (started < 2) usleep(1000);
    if (*on_worker) BURN_SECONDS(0.2);
    started += *on_worker;
    while (started < 4) usleep(1000);
}

static NOINLINE void for_late(char *on_worker) {
    for_early(on_worker);
    NO_TAIL_CALL();
}

static NOINLINE void *early(void *run) {
    ((in_parallel *)run)(2, for_early, is_worker, 1);
    return NULL;
}

static NOINLINE void late(in_parallel *run) {
    while (!started) usleep(1000);
    run(2, for_late, is_worker, 1);
    NO_TAIL_CALL();
}

static void *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    void *set_threads = dlsym(library, "goto_set_num_threads64_");
    ((void (*)(int))(set_threads ? set_threads : dlsym(library, "goto_set_num_threads")))(3);
    return dlsym(library, "gotoblas_pthread");
}

int main(int count, char **words) {
    REQUIRE(count == 3);
    void *first = load(words[1]), *second = load(words[2]);
    pthread_t other;
    pthread_create(&other, NULL, early, first);
    late(second);
    pthread_join(other, NULL);
}
