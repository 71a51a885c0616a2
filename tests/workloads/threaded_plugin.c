/* A library whose `run` does its work in in_deep_thread(), on a thread of its own. */
#include <pthread.h>

#include "burn.h"

NOINLINE void *in_deep_thread(void *amount) {
    BURN(*(long *)amount);
    return NULL;
}

void run(long amount) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, in_deep_thread, &amount) == 0) pthread_join(thread, NULL);
}
