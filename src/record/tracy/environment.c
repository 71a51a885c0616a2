#include "record/tracy/environment.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtimes/runtime.h"

/* The last three turn off the client's own sampling, which we would only discard. */
static const char *const on_by_default[] = {"TRACY_ONLY_LOCALHOST", "TRACY_NO_SYS_TRACE", "TRACY_NO_SAMPLING",
                                            "TRACY_NO_CONTEXT_SWITCH"};

/* Port 0 asks for any. One that is in use would have us capture some other program. */
static uint16_t free_port(uint16_t port, lc_error *error) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_free = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){port != 0}, sizeof(int)) == 0 &&
                   bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                   getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0;
    if (!is_free && port)
        lc_error_set(error, "cannot use TRACY_PORT=%d: %s; unset it, and linecost picks a port", port, strerror(errno));
    else if (!is_free)
        lc_error_set(error, "cannot find a port for Tracy on 127.0.0.1: %s", strerror(errno));
    if (fd >= 0) close(fd);
    return is_free ? ntohs(address.sin_port) : 0;
}

uint16_t lc_tracy_set_environment(const char *switches, lc_error *error) {
    const char *given = getenv("TRACY_PORT");
    char *end = NULL, text[8];
    long wanted = given && *given ? strtol(given, &end, 10) : 0;
    if (end && (*end || wanted < 1 || wanted > UINT16_MAX)) {
        lc_error_set(error, "TRACY_PORT takes a number from 1 to 65535, not '%s'", given);
        return 0;
    }
    uint16_t port = free_port((uint16_t)wanted, error);
    if (!port) return 0;
    (void)snprintf(text, sizeof text, "%d", port);
    setenv("TRACY_PORT", text, true);
    setenv("TRACY_ONLY_IPV4", "1", true);
    for (size_t i = 0; i < LC_COUNT_OF(on_by_default); i++) setenv(on_by_default[i], "1", false);
    switches += strspn(switches, ",");
    LC_FOR_RUNTIMES_WITH (id, lc_runtimes, tracy_wait_variable)
        setenv(lc_runtimes[id]->tracy_wait_variable, "1", false);
    LC_FOR_RUNTIMES_WITH (id, lc_runtimes, zone_switches_variable)
        if (*switches) setenv(lc_runtimes[id]->zone_switches_variable, switches, true);
    return port;
}
