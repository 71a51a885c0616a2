#include "agent/api.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/process/admission.h"
#include "agent/process/lifecycle.h"
#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/support/state.h"
#include "base/memory.h"
#include "os/clock.h"
#include "wire/moved_lines.h"
#include "wire/task_status.h"

enum { MOST_OPTIONS = 64, POLL_MS = 20, LONGEST_WAIT_S = 120, START_TIME_FIELD = 22 };

static const char prefix[] = LC_SESSION_VARIABLE "=";

static char message[1024], path[sizeof((lc_session *)0)->path];
static pid_t recording_pid; /* the process that started the recording, if one did */

static LC_PRINTF(1, 2) const char *fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return message;
}

static int spawn_writing_to(int fd, char *const *words, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
    int failure = posix_spawn(pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* The recorder answers with the session's variable, or with what went wrong. It then carries on in the background,
   as nobody's child, so that the program's own `wait` never meets it. */
static const char *start_recorder(const char *linecost, const char *const *options, char *answer, size_t size) {
    const char *words[MOST_OPTIONS + 3] = {linecost, "record-parent"};
    for (size_t i = 0; options && options[i]; i++) {
        if (i == MOST_OPTIONS) return fail("more than %d options were given", MOST_OPTIONS);
        words[2 + i] = options[i];
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail("cannot start the recorder: %s", strerror(errno));
    pid_t pid;
    int failure = spawn_writing_to(ends[1], (char *const *)words, &pid);
    close(ends[1]);
    size_t used = 0;
    for (ssize_t got; !failure && used < size - 1 && (got = read(ends[0], answer + used, size - 1 - used)) != 0;) {
        if (got < 0 && errno != EINTR) break;
        if (got > 0) used += (size_t)got;
    }
    close(ends[0]);
    if (failure) return fail("cannot run %s: %s", linecost, strerror(failure));
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) continue;
    while (used && answer[used - 1] == '\n') used--;
    answer[used] = '\0';
    return NULL;
}

/* In ns since 1970, rounded up to the kernel's unit, or 0. Code may have been compiled at any time since then. */
static int64_t process_start_time(void) {
    char text[1024] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    /* The second field is the name, in brackets, which may hold anything. */
    const char *field = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    for (int i = 2; field && i < START_TIME_FIELD; i++) field = strchr(field + 1, ' ');
    if (!field) return 0;
    int64_t since_boot = (strtoll(field, NULL, 10) + 1) * (LC_SECOND / sysconf(_SC_CLK_TCK));
    return lc_clock_read(CLOCK_REALTIME) - lc_clock_read(CLOCK_BOOTTIME) + since_boot;
}

static bool is_recorded(void) {
    return lc_channel_image() && lc_session_is_recording(lc_channel_session());
}

static const char *leave_ended_session(void) {
    if (lc_agent_has_stopped()) return fail("this process %s", lc_why_absent(lc_agent_current_state()));
    if (lc_read_status_fields(LC_OWN_STATUS).pending_limit < LC_FEWEST_PENDING_SIGNALS)
        return fail("sampling is unsafe with `ulimit -i` below %d; raise it, or use linecost attach",
                    LC_FEWEST_PENDING_SIGNALS);
    if (is_recorded())
        return fail(recording_pid == getpid() ? "a recording is already running: stop it first"
                                              : "linecost is already recording this process from outside");
    lc_notify_features(LC_ON_STOP);
    lc_threads_stop_all();
    lc_channel_close();
    return NULL;
}

static bool join(const char *session) {
    lc_channel_set_start_time(process_start_time());
    return lc_agent_join(session, true);
}

static void note_path(const lc_session *session) {
    memcpy(path, session->path, sizeof path - 1);
}

static const char *start(const char *linecost, const char *const *options) {
    char answer[sizeof message] = "";
    if (leave_ended_session() || start_recorder(linecost, options, answer, sizeof answer)) return message;
    const char *variable = strstr(answer, prefix);
    if (!variable) return fail("%s", answer[0] ? answer : "the recorder ended at once");
    if (!join(variable + strlen(prefix)))
        return fail("cannot join the recorder: %s and its agent may be from different versions", linecost);
    recording_pid = getpid();
    note_path(lc_channel_session());
    return NULL;
}

static const char *join_another(const char *session) {
    if (leave_ended_session()) return message;
    return join(session) ? NULL : fail("that recording is over, or belongs to another user or machine");
}

static const char *add_source(const char *name, const char *text, size_t length, bool uncertain) {
    if (!is_recorded()) return fail("no recording is running");
    size_t name_size = strlen(name) + 1, size = sizeof(lc_wire_source) + length + name_size;
    if (length > LC_RING_LARGEST_RECORD || size > LC_RING_LARGEST_RECORD)
        return fail("%s is longer than %d bytes", name, LC_RING_LARGEST_RECORD);
    lc_wire_source *record = lc_channel_reserve_patiently(LC_WIRE_SOURCE, size, (uint32_t)syscall(SYS_gettid));
    if (!record) return fail("the recorder cannot keep up");
    record->length = (uint32_t)length;
    record->uncertain = uncertain;
    memcpy(mempcpy(record->bytes, text, length), name, name_size);
    lc_channel_send(record);
    return NULL;
}

static const char *move_lines(const char *file, const char *function, const uint32_t *pairs, size_t count) {
    if (!is_recorded()) return fail("no recording is running");
    if (count > (LC_RING_LARGEST_RECORD - sizeof(lc_wire_moved_lines)) / sizeof(lc_line_pair))
        return fail("%s has too many lines", function);
    size_t size = sizeof(lc_wire_moved_lines) + count * sizeof(lc_line_pair);
    lc_wire_moved_lines *record =
        lc_channel_reserve_patiently(LC_WIRE_MOVED_LINES, size, (uint32_t)syscall(SYS_gettid));
    if (!record) return fail("the recorder cannot keep up");
    record->count = (uint32_t)count;
    (void)snprintf(record->function, sizeof record->function, "%s", function);
    (void)snprintf(record->file, sizeof record->file, "%s", file);
    memcpy(record->pairs, pairs, count * sizeof *record->pairs);
    lc_channel_send(record);
    return NULL;
}

static const char *outcome(const lc_session *session, bool finished) {
    note_path(session);
    if (session->failure[0]) return fail("%.*s", (int)sizeof session->failure, session->failure);
    return finished ? NULL : fail("the recorder has stopped; the file holds what it wrote until then");
}

static const char *flush(void) {
    if (recording_pid != getpid()) return fail("no recording is running");
    lc_notify_features(LC_ON_FLUSH);
    return outcome(lc_channel_session(), lc_channel_flush(LONGEST_WAIT_S * LC_SECOND));
}

static const char *stop(void) {
    if (recording_pid != getpid()) return fail("no recording is running");
    recording_pid = 0;
    lc_notify_features(LC_ON_STOP);
    lc_threads_stop_all();
    lc_session *session = lc_channel_session();
    uint32_t recording = LC_SESSION_RECORDING;
    atomic_compare_exchange_strong(&session->state, &recording, LC_SESSION_STOPPING);
    lc_announce_change(&session->state);
    for (int64_t deadline = lc_now() + LONGEST_WAIT_S * LC_SECOND;
         session->state != LC_SESSION_ENDED && lc_session_recorder_lives(session) && lc_now() < deadline;)
        lc_wait_for_change(&session->state, LC_SESSION_STOPPING, POLL_MS * LC_MILLISECOND);
    const char *failure = outcome(session, session->state == LC_SESSION_ENDED);
    lc_channel_close();
    return failure;
}

static const char *unlocking(const char *answer) {
    lc_agent_unlock();
    return answer;
}

/* Libraries that are loaded from now on must find the agent's __gmon_start__. */
static void become_global(void) {
    Dl_info self;
    if (dladdr(message, &self)) dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

static const char *attaching(const char *failure) {
    if (!failure) lc_notify_features(LC_ON_ATTACH);
    return failure;
}

const char *linecost_start(const char *linecost, const char *const *options) {
    if (lc_libc_is_too_old()) return fail("this process %s", lc_why_absent(LC_ABSENT_OLD_LIBC));
    become_global();
    lc_agent_lock();
    return attaching(unlocking(start(linecost, options)));
}

const char *linecost_flush(void) {
    lc_notify_features(LC_BEFORE_FLUSH);
    lc_agent_lock();
    return unlocking(flush());
}

const char *linecost_stop(void) {
    if (recording_pid == getpid()) lc_notify_features(LC_BEFORE_STOP);
    lc_agent_lock();
    return unlocking(stop());
}

const char *linecost_path(void) {
    return path;
}

const char *linecost_session(void) {
    lc_agent_lock();
    return unlocking(is_recorded() ? lc_channel_variable() + strlen(prefix) : NULL);
}

const char *linecost_join(const char *session) {
    if (lc_libc_is_too_old()) return fail("this process %s", lc_why_absent(LC_ABSENT_OLD_LIBC));
    become_global();
    lc_agent_lock();
    return attaching(unlocking(join_another(session)));
}

const char *linecost_add_source(const char *name, const char *text, size_t length, bool uncertain) {
    lc_agent_lock();
    return unlocking(add_source(name, text, length, uncertain));
}

const char *linecost_move_lines(const char *file, const char *function, const uint32_t *pairs, size_t count) {
    lc_agent_lock();
    return unlocking(move_lines(file, function, pairs, count));
}
