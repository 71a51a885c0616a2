/* Hands work to one thread as OpenBLAS does, through a dispatcher with a suffix. All the time is in compute(). */
#include <pthread.h>
#include <semaphore.h>

#include "../burn.h"

typedef struct job {
    void (*routine)(long);
    long position, assigned, rounds;
    void *unused[4];
    struct job *next;
} job;

static sem_t given, done;
static job *current;

static NOINLINE void compute(long rounds) {
    BURN(rounds);
}

static void *serve(void *index) {
    while (sem_wait(&given) == 0) {
        current->routine(current->rounds);
        sem_post(&done);
    }
    return index;
}

__attribute__((constructor)) static void start_worker(void) {
    pthread_t worker;
    sem_init(&given, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&worker, NULL, serve, NULL);
}

NOINLINE int exec_blas_async64_(long position, job *jobs) {
    for (; jobs; jobs = jobs->next) {
        jobs->position = position++;
        jobs->assigned = 0;
        current = jobs;
        sem_post(&given);
    }
    return 0;
}

void work(long rounds) {
    job only = {.routine = compute, .rounds = rounds};
    exec_blas_async64_(1, &only);
    sem_wait(&done);
    current = NULL;
}
