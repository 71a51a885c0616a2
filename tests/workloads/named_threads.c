/* Truth: one thread works for longer than a recorder waits to write, and only then names itself "late name". */
#include <pthread.h>

#include "burn.h"

static void *work(void *unused) {
    BURN_SECONDS(1.2);
    pthread_setname_np(pthread_self(), "late name");
    BURN_SECONDS(0.1);
    return unused;
}

int main(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);
    pthread_join(thread, NULL);
}
