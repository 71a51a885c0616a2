/* Truth: a second thread does all the work, in working(), and allocates 1,000,000 bytes. It prints "done".
   The tests build it with sanitizers and with musl. */
#include <pthread.h>

#include "burn.h"

static void *volatile block;

__attribute__((noinline)) void *working(void *unused) {
    block = malloc(1000000);
    BURN(200000000);
    free(block);
    return unused;
}

int main(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, working, NULL) == 0 && pthread_join(thread, NULL) == 0);
    puts("done");
}
