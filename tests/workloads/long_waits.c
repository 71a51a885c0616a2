/* Truth: three threads wait a second, in accept, poll and nanosleep, while one computes. Each wait runs to its end. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "burn.h"

/* With a timeout, accept is not restarted after a handler, even under SA_RESTART. */
static void *accepting(void *unused) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(bind(listener, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) == 0);
    REQUIRE(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval)) == 0);
    REQUIRE(listen(listener, 1) == 0);
    REQUIRE(accept(listener, NULL, NULL) < 0 && errno == EAGAIN);
    return unused;
}

static void *polling(void *unused) {
    REQUIRE(poll(NULL, 0, 1000) == 0);
    return unused;
}

static void *sleeping(void *unused) {
    REQUIRE(nanosleep(&(struct timespec){.tv_sec = 1}, NULL) == 0);
    return unused;
}

int main(void) {
    void *(*waits[])(void *) = {accepting, polling, sleeping};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) REQUIRE(pthread_create(&threads[i], NULL, waits[i], NULL) == 0);
    BURN_SECONDS(0.6);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}
