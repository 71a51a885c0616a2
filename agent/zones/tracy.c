#include "agent/zones/tracy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/support/channel.h"
#include "os/clock.h"
#include "wire/environment.h"

/* From the client's start, so a longer run is never held. */
#define LONGEST_WAIT (3 * LC_SECOND)

/* glibc's, behind C++'s thread_local. `exit` runs these before any destructor, and so before the client's. */
int at_thread_exit(void (*function)(void *), void *argument, void *in_library) __asm__("__cxa_thread_atexit_impl");

static _Atomic pid_t client;
static _Atomic int64_t deadline;

static bool await_capture(void) {
    int saved = errno;
    bool is_captured = false;
    for (bool waits = client == getpid(); waits && lc_channel_pin(); lc_channel_unpin()) {
        lc_session *session = lc_channel_session();
        uint32_t captured = session->tracy.captured;
        is_captured = captured == (uint32_t)client;
        waits = !is_captured && lc_session_is_recording(session) && lc_now() < deadline;
        if (waits) lc_wait_for_change(&session->tracy.captured, captured, 20 * LC_MILLISECOND);
    }
    errno = saved;
    return is_captured;
}

static void before_exit(void *unused) {
    (void)unused;
    await_capture();
}

static void meet_client(void) {
    pid_t pid = getpid();
    if (atomic_exchange(&client, pid) == pid || !lc_channel_pin()) return;
    lc_channel_session()->tracy.started++;
    lc_channel_unpin();
    deadline = lc_now() + LONGEST_WAIT;
    at_thread_exit(before_exit, NULL, (void *)&client);
}

/* A client has no symbols when it is linked in, but each asks for TRACY_NO_EXIT as it starts. Julia spins without end
   if it finds its variable, so it finds that only once there is nothing to wait for. */
static char *hooked_getenv(const char *name) {
    char *value = getenv(name);
    if (strcmp(name, "TRACY_NO_EXIT") == 0) meet_client();
    return value && client && strcmp(name, "JULIA_WAIT_FOR_TRACY") == 0 && !await_capture() ? NULL : value;
}

/* bash has a getenv of its own. */
const lc_hook lc_tracy_hooks[] = {
    {.name = "getenv", .replacement = (lc_any_function *)hooked_getenv, .requires_symbol = "gnu_get_libc_version"},
    {0},
};

void lc_tracy_after_recording(char *const *environment) {
    /* `run --tracy` sets both. */
    if (lc_environment_get(environment, "JULIA_WAIT_FOR_TRACY") && lc_environment_get(environment, "TRACY_ONLY_IPV4"))
        lc_hooks_install((const lc_hook *[]){lc_tracy_hooks, NULL});
}
