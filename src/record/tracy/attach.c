#include "record/tracy/attach.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "record/outside/attach.h"
#include "record/tracy/capture.h"

enum { TRIES = 20, PAUSE_MS = 50 };

/* A program that was started a moment ago is not listening yet. */
static bool connect_to(const struct addrinfo *found, const char *address, lc_tracy_link *link, lc_error *error) {
    lc_tracy_reception reception;
    for (int tries = 1;
         (reception = lc_tracy_connect(found, link)) == LC_TRACY_ABSENT && errno == ECONNREFUSED && tries < TRIES;
         tries++)
        poll(NULL, 0, PAUSE_MS);
    if (reception == LC_TRACY_ABSENT)
        return lc_fail(error, "cannot connect to %s: %s; start the program first, or use `linecost run --tracy`",
                       address, strerror(errno));
    return reception == LC_TRACY_WELCOMED || lc_fail(error, "%s %s", address, lc_tracy_explain(reception));
}

static bool goes_on(const void *capture) {
    return !lc_tracy_capture_is_over(capture);
}

/* The file is opened first, since most clients can be captured only once. */
bool lc_record_tracy_client(lc_recording *recording, const char *address, int64_t duration, lc_on_start *on_start,
                            lc_error *error) {
    struct addrinfo *found = lc_tracy_find_address(address, error);
    if (!found) return false;
    sigset_t endings = lc_block_ending_signals();
    lc_tracy_link link;
    bool connected = lc_recording_open_output(recording, getpid(), error) && connect_to(found, address, &link, error);
    freeaddrinfo(found);
    if (!connected) return false;
    lc_info *info = &recording->profile->info;
    info->command = lc_profile_intern(recording->profile, link.welcome.program);
    info->engine = info->asked_rate = 0;
    recording->tracy = lc_tracy_capture_of(&link);
    lc_recording_begin(recording);
    if (on_start) on_start(recording, (pid_t)link.welcome.pid);
    lc_wait_for_ending(&endings, duration, goes_on, recording->tracy);
    lc_recording_end(recording, 0);
    return true;
}
