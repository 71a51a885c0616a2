/* whole_calls [ROUNDS]: two threads spend their time in calls that any signal would cut short: large writes to a pipe,
   reads that wait for all of their bytes, and epoll_wait. It prints "unharmed" if none was. */
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "burn.h"

enum { BYTES = 1 << 20 };

static int pipe_ends[2], sockets[2];

static void require(int holds, const char *what) {
    if (holds) return;
    printf("%s was cut short\n", what);
    exit(1);
}

static void *echo(void *unused) {
    static char bytes[BYTES];
    for (;;) {
        for (ssize_t got = 0, more; got < BYTES; got += more) {
            if (!(more = read(pipe_ends[0], bytes + got, BYTES - got))) return unused;
            require(more > 0, "read");
        }
        BURN(100000);
        require(send(sockets[1], bytes, BYTES, 0) == BYTES, "send");
    }
}

int main(int argc, char **argv) {
    static char bytes[BYTES];
    int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    pthread_t thread;
    if (pipe(pipe_ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) ||
        epoll_ctl(poller, EPOLL_CTL_ADD, sockets[0], &event) || pthread_create(&thread, NULL, echo, NULL))
        return 2;
    for (long round = arg_or(argc, argv, 1, 1000); round > 0; round--) {
        require(write(pipe_ends[1], bytes, BYTES) == BYTES, "write");
        require(epoll_wait(poller, &event, 1, -1) == 1, "epoll_wait");
        require(recv(sockets[0], bytes, BYTES, MSG_WAITALL) == BYTES, "recv");
        BURN(100000);
    }
    close(pipe_ends[1]);
    pthread_join(thread, NULL);
    puts("unharmed");
}
