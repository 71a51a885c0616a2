/* Truth: no signal is handled, so each blocking call transfers all that it was asked to, and the bytes arrive in order.
   It prints "done". Usage: transfers [ROUNDS] */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

#include "burn.h"

enum { BYTES = 8 << 20, THIRD = BYTES / 3 };
enum { PIPE_WRITE, PIPE_WRITEV, SEND, SENDMSG, SENDFILE, TERMINAL_WRITE, WAYS };

static char sent[BYTES], received[BYTES];
static int ends[2], way, file;
static ssize_t size;

static void *receive(void *unused) {
    struct iovec parts[] = {{received, THIRD}, {received + THIRD, 0}, {received + THIRD, BYTES - THIRD}};
    if (way == SEND)
        REQUIRE(recv(ends[0], received, BYTES, MSG_WAITALL) == BYTES);
    else if (way == SENDMSG)
        REQUIRE(recvmsg(ends[0], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, MSG_WAITALL) == BYTES);
    else
        for (ssize_t at = 0, count; at < size; at += count)
            REQUIRE((count = read(ends[0], received + at, size - at)) > 0);
    return unused;
}

static void connect_ends(void) {
    struct termios raw;
    if (way == TERMINAL_WRITE) {
        REQUIRE((ends[0] = posix_openpt(O_RDWR | O_NOCTTY)) >= 0 && unlockpt(ends[0]) == 0);
        REQUIRE((ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY)) >= 0 && tcgetattr(ends[1], &raw) == 0);
        cfmakeraw(&raw);
        REQUIRE(tcsetattr(ends[1], TCSANOW, &raw) == 0);
    } else {
        REQUIRE((way <= PIPE_WRITEV ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) == 0);
    }
}

static ssize_t transmit(void) {
    struct iovec parts[] = {{sent, THIRD}, {sent + THIRD, THIRD}, {sent + 2 * THIRD, BYTES - 2 * THIRD}};
    off_t offset = 0;
    switch (way) {
    case PIPE_WRITEV: return writev(ends[1], parts, 3);
    case SEND: return send(ends[1], sent, BYTES, 0);
    case SENDMSG: return sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
    case SENDFILE: return sendfile(ends[1], file, &offset, BYTES);
    default: return write(ends[1], sent, size);
    }
}

static void read_devices(void) {
    int random = open("/dev/urandom", O_RDONLY), zero = open("/dev/zero", O_RDONLY);
    REQUIRE(read(zero, sent, BYTES) == BYTES);
    REQUIRE(getrandom(sent, BYTES / 2, 0) == BYTES / 2);
    REQUIRE(read(random, sent + BYTES / 2, BYTES / 2) == BYTES / 2);
    close(random);
    close(zero);
}

int main(int argc, char **argv) {
    REQUIRE((file = memfd_create("bytes", 0)) >= 0);
    for (long round = arg_or(argc, argv, 1, 4); round > 0; round--) {
        read_devices();
        REQUIRE(pwrite(file, sent, BYTES, 0) == BYTES);
        for (way = 0; way < WAYS; way++) {
            pthread_t receiver;
            size = way == TERMINAL_WRITE ? BYTES / 8 : BYTES;
            memset(received, 0, BYTES);
            connect_ends();
            REQUIRE(pthread_create(&receiver, NULL, receive, NULL) == 0);
            ssize_t count = transmit();
            if (count != size) fprintf(stderr, "way %d sent %zd bytes\n", way, count);
            REQUIRE(count == size && pthread_join(receiver, NULL) == 0 && memcmp(sent, received, size) == 0);
            close(ends[0]);
            close(ends[1]);
        }
    }
    puts("done");
}
