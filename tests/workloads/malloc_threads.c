/* Truth: 400 threads spend their short lives in malloc and free, holding the one arena's lock, and all end. */
#include <malloc.h>
#include <pthread.h>

#include "burn.h"

NOINLINE void *allocating(void *unused) {
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(2000 + i);
        free(block);
    }
    return unused;
}

int main(void) {
    mallopt(M_ARENA_MAX, 1);
    for (int round = 0; round < 200; round++) {
        pthread_t threads[2];
        for (int i = 0; i < 2; i++) REQUIRE(pthread_create(&threads[i], NULL, allocating, NULL) == 0);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    }
}
