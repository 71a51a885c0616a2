/* Holds a process with a Tracy client until the recorder has connected, so that a short run is not missed. Tracy's own
   TRACY_NO_EXIT would hold it for ever where the recorder cannot reach it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/hook/hook.h"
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

static bool is_wait_variable(const char *name) {
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++)
        if (lc_runtimes[i]->tracy_wait_variable && strcmp(name, lc_runtimes[i]->tracy_wait_variable) == 0) return true;
    return false;
}

/* A client has no symbols when it is linked in, but each asks for TRACY_NO_EXIT as it starts. A runtime waits without
 * end if it finds its own variable, so it finds that only once there is nothing to wait for. */
static char *hooked_getenv(const char *name) {
    char *value = getenv(name);
    if (strcmp(name, "TRACY_NO_EXIT") == 0) meet_client();
    return value && client && is_wait_variable(name) && !await_capture() ? NULL : value;
}

/* bash has a getenv of its own. */
static const lc_hook hooks[] = {
    {.name = "getenv", .replacement = (lc_any_function *)hooked_getenv, .requires_symbol = "gnu_get_libc_version"},
    {0},
};

static void start(void) {
    if (lc_channel_session()->tracy.wanted) lc_hooks_install((const lc_hook *[]){hooks, NULL});
}

/* A runtime would wait for a capture that never comes. `run --tracy` sets both of these variables. */
static bool on_missing_session(char *const *environment) {
    bool would_wait = false;
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++) {
        const char *variable = lc_runtimes[i]->tracy_wait_variable;
        would_wait |= variable && lc_environment_get(environment, variable);
    }
    if (!would_wait || !lc_environment_get(environment, "TRACY_ONLY_IPV4")) return false;
    lc_hooks_install((const lc_hook *[]){hooks, NULL});
    return true;
}

const lc_feature lc_tracy_feature = {.on[LC_ON_START] = start, .on_missing_session = on_missing_session};
