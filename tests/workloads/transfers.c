/* Truth: no signal is handled, so each blocking call transfers all that it was asked to, and the bytes arrive in order.
   It prints "done". Usage: transfers [ROUNDS [IGNORED SIGNAL]] */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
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

enum { BYTES = 8 << 20, THIRD = BYTES / 3, MINIMUM = 32, PIPE_BYTES = 1 << 20, DATAGRAMS = 1024 };
enum {
    PIPE_WRITE,
    PIPE_WRITEV,
    SEND,
    SENDMSG,
    STREAM_BATCH,
    DATAGRAM_BATCH,
    SENDFILE,
    SPLICE,
    TERMINAL_WRITE,
    TERMINAL_READ,
    WAYS
};

static char sent[BYTES], received[BYTES];
static int ends[2], way, file;
static ssize_t size;
static pthread_t sender;

/* All the bytes in one call, as messages of equal size. */
static ssize_t move_batch(char *bytes, int count) {
    struct iovec parts[DATAGRAMS];
    struct mmsghdr messages[DATAGRAMS];
    for (int i = 0; i < count; i++) {
        parts[i] = (struct iovec){bytes + i * (BYTES / count), BYTES / count};
        messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1}};
    }
    int done = bytes == sent ? sendmmsg(ends[1], messages, count, 0) : recvmmsg(ends[0], messages, count, 0, NULL);
    ssize_t sum = 0;
    for (int i = 0; i < done; i++) sum += messages[i].msg_len;
    return sum;
}

static void *receive(void *unused) {
    struct iovec parts[] = {{received, THIRD}, {received + THIRD, 0}, {received + THIRD, BYTES - THIRD}};
    if (way == SEND)
        REQUIRE(recv(ends[0], received, BYTES, MSG_WAITALL) == BYTES);
    else if (way == SENDMSG)
        REQUIRE(recvmsg(ends[0], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, MSG_WAITALL) == BYTES);
    else if (way == DATAGRAM_BATCH)
        REQUIRE(move_batch(received, DATAGRAMS) == BYTES);
    else if (way == TERMINAL_READ)
        for (ssize_t at = 0; at < size; at += MINIMUM) REQUIRE(read(ends[0], received + at, MINIMUM) == MINIMUM);
    else
        for (ssize_t at = 0, count; at < size; at += count)
            REQUIRE((count = read(ends[0], received + at, size - at)) > 0);
    return unused;
}

static void connect_ends(void) {
    struct termios raw;
    if (way >= TERMINAL_WRITE) {
        REQUIRE((ends[0] = posix_openpt(O_RDWR | O_NOCTTY)) >= 0 && unlockpt(ends[0]) == 0);
        REQUIRE((ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY)) >= 0 && tcgetattr(ends[1], &raw) == 0);
        cfmakeraw(&raw);
        raw.c_cc[VMIN] = MINIMUM;
        REQUIRE(tcsetattr(ends[1], TCSANOW, &raw) == 0);
        if (way == TERMINAL_READ) memcpy(ends, (int[]){ends[1], ends[0]}, sizeof ends);
    } else {
        int type = way == DATAGRAM_BATCH ? SOCK_DGRAM : SOCK_STREAM;
        REQUIRE((way <= PIPE_WRITEV ? pipe(ends) : socketpair(AF_UNIX, type, 0, ends)) == 0);
    }
}

static ssize_t splice_from_full_pipe(void) {
    int full[2];
    REQUIRE(pipe(full) == 0 && fcntl(full[1], F_SETPIPE_SZ, PIPE_BYTES) > 0 && write(full[1], sent, size) == size);
    ssize_t count = splice(full[0], NULL, ends[1], NULL, size, 0);
    close(full[0]);
    close(full[1]);
    return count;
}

static ssize_t type_slowly(void) {
    for (ssize_t at = 0; at < size; at++) {
        REQUIRE(write(ends[1], sent + at, 1) == 1);
        sched_yield();
    }
    return size;
}

static ssize_t transmit(void) {
    struct iovec parts[] = {{sent, THIRD}, {sent + THIRD, THIRD}, {sent + 2 * THIRD, BYTES - 2 * THIRD}};
    off_t offset = 0;
    switch (way) {
    case PIPE_WRITEV: return writev(ends[1], parts, 3);
    case SEND: return send(ends[1], sent, BYTES, 0);
    case SENDMSG: return sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
    case STREAM_BATCH: return move_batch(sent, 4);
    case DATAGRAM_BATCH: return move_batch(sent, DATAGRAMS);
    case SENDFILE: return sendfile(ends[1], file, &offset, BYTES);
    case SPLICE: return splice_from_full_pipe();
    case TERMINAL_READ: return type_slowly();
    default: return write(ends[1], sent, size);
    }
}

NOINLINE static void read_devices(void) {
    int random = open("/dev/urandom", O_RDONLY), zero = open("/dev/zero", O_RDONLY);
    REQUIRE(read(zero, sent, BYTES) == BYTES);
    REQUIRE(getrandom(sent, BYTES / 2, 0) == BYTES / 2);
    REQUIRE(read(random, sent + BYTES / 2, BYTES / 2) == BYTES / 2);
    close(random);
    close(zero);
}

/* The signal goes to the sender alone. */
static void *pester(void *signal) {
    for (;; usleep(300)) pthread_kill(sender, (int)(intptr_t)signal);
    return NULL;
}

int main(int argc, char **argv) {
    REQUIRE((file = memfd_create("bytes", 0)) >= 0);
    intptr_t ignored = arg_or(argc, argv, 2, 0);
    sender = pthread_self();
    if (ignored) REQUIRE(pthread_create(&(pthread_t){0}, NULL, pester, (void *)ignored) == 0);
    for (long round = arg_or(argc, argv, 1, 4); round > 0; round--) {
        read_devices();
        REQUIRE(pwrite(file, sent, BYTES, 0) == BYTES);
        for (way = 0; way < WAYS; way++) {
            pthread_t receiver;
            size = way == TERMINAL_READ ? 50 * MINIMUM : way >= SPLICE ? PIPE_BYTES : BYTES;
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
