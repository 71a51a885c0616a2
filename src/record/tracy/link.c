#include "record/tracy/link.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "os/clock.h"

#define PATIENCE (3 * LC_SECOND)

enum { ACCEPTED = 1, WRONG_PROTOCOL, NOT_AVAILABLE, LAST_GUESS = 160 };

struct addrinfo *lc_tracy_find_address(const char *text, lc_error *error) {
    char *host = lc_format("%s", text + (*text == '[')), *bracket = strchr(host, ']');
    char *colon = strchr(bracket ? bracket : host, ':'), *end;
    const char *port = colon ? colon + 1 : "8086";
    if (colon) *colon = 0;
    if (bracket) *bracket = 0;
    long number = strtol(port, &end, 10);
    struct addrinfo *found = NULL;
    int failure;
    if (*end || number < 1 || number > UINT16_MAX || strspn(host, "0123456789") == strlen(host))
        lc_error_set(error, "a Tracy client is named by HOST:PORT, as in localhost:8086, not '%s'", text);
    else if ((failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found)))
        lc_error_set(error, "cannot find the host %s: %s", host, gai_strerror(failure));
    free(host);
    return found;
}

static bool await(int socket, short events, int64_t deadline) {
    int64_t left = deadline - lc_now();
    errno = ETIMEDOUT;
    return left > 0 && poll(&(struct pollfd){socket, events, 0}, 1, (int)(left / LC_MILLISECOND) + 1) > 0;
}

static int dial(const struct addrinfo *address) {
    int cause = 0;
    for (; address; address = address->ai_next) {
        int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        bool has_outcome = fd >= 0 && (connect(fd, address->ai_addr, address->ai_addrlen) == 0 ||
                                       (errno == EINPROGRESS && await(fd, POLLOUT, lc_now() + PATIENCE)));
        cause = errno;
        if (has_outcome && getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) == 0 && !cause)
            return fd;
        if (fd >= 0) close(fd);
    }
    errno = cause;
    return -1;
}

static bool receive(int socket, char *bytes, size_t length) {
    for (int64_t deadline = lc_now() + PATIENCE; length;) {
        ssize_t got = await(socket, POLLIN, deadline) ? recv(socket, bytes, length, 0) : 0;
        if (got <= 0) return false;
        bytes += got;
        length -= (size_t)got;
    }
    return true;
}

static lc_tracy_reception offer(const struct addrinfo *address, uint32_t version, lc_tracy_link *link) {
    *link = (lc_tracy_link){dial(address), {.version = version}};
    if (link->socket < 0) return LC_TRACY_ABSENT;
    char greeting[12] = "TracyPrf", status;
    memcpy(greeting + 8, &version, sizeof version);
    bool answered =
        send(link->socket, greeting, sizeof greeting, MSG_NOSIGNAL) > 0 && receive(link->socket, &status, 1);
    if (answered && status == ACCEPTED) return LC_TRACY_WELCOMED;
    close(link->socket);
    if (!answered) return LC_TRACY_SILENT;
    if (status == WRONG_PROTOCOL) return LC_TRACY_OTHER_PROTOCOL;
    return status == NOT_AVAILABLE ? LC_TRACY_TAKEN : LC_TRACY_NOT_A_CLIENT;
}

static bool receive_welcome(lc_tracy_link *link) {
    char bytes[LC_TRACY_LONGEST_WELCOME];
    lc_tracy_welcome *welcome = &link->welcome;
    if (!receive(link->socket, bytes, lc_tracy_welcome_size(welcome->version)) ||
        !lc_tracy_read_welcome(welcome->version, bytes, welcome))
        return false;
    if (!welcome->on_demand) return true;
    if (!receive(link->socket, bytes, 16)) return false;
    welcome->connected = lc_tracy_number(bytes + 8, 8);
    return true;
}

lc_tracy_reception lc_tracy_connect(const struct addrinfo *address, lc_tracy_link *link) {
    lc_tracy_reception reception = LC_TRACY_OTHER_PROTOCOL;
    for (const uint32_t *version = lc_tracy_versions; *version && reception == LC_TRACY_OTHER_PROTOCOL; version++)
        reception = offer(address, *version, link);
    if (reception != LC_TRACY_WELCOMED || receive_welcome(link)) return reception;
    close(link->socket);
    return LC_TRACY_NOT_A_CLIENT;
}

/* The newer ones first. */
lc_tracy_reception lc_tracy_connect_blindly(const struct addrinfo *address, lc_tracy_link *link) {
    lc_tracy_reception reception = LC_TRACY_OTHER_PROTOCOL;
    for (uint32_t step = 1; step < LAST_GUESS && reception == LC_TRACY_OTHER_PROTOCOL; step++)
        reception = offer(address, (lc_tracy_versions[0] + step) % LAST_GUESS, link);
    return reception;
}

const char *lc_tracy_explain(lc_tracy_reception reception) {
    switch (reception) {
    case LC_TRACY_OTHER_PROTOCOL:
        return "has a Tracy client with an unknown protocol; linecost supports " LC_TRACY_SUPPORTED;
    case LC_TRACY_TAKEN:
        return "has a Tracy client that was captured before; start it again, or build it with TRACY_ON_DEMAND";
    case LC_TRACY_SILENT: return "did not answer as a Tracy client does; another profiler may be connected to it";
    case LC_TRACY_NOT_A_CLIENT: return "answered, but not as a Tracy client does";
    default: return "had no Tracy client; the program must be built with TRACY_ENABLE";
    }
}
