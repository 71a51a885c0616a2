/* These hooks may run in a child of vfork or in a signal handler, so they build what they need on the stack. */
#include "agent/process/children.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "wire/environment.h"
#include "wire/loader.h"
#include "wire/task_status.h"

/* A larger environment is passed on as it is, rather than risk a thread's stack. */
enum { MOST_POINTERS = 4096 };

static char agent_path[PATH_MAX], preload_path[PATH_MAX]; /* empty if LD_PRELOAD cannot hold them */
static _Atomic uint64_t harmless_filters;
static atomic_bool leaves_children_alone;

void lc_children_prepare(void) {
    lc_children_trust_filters();
    lc_note_own_loader();
    Dl_info self;
    if (!dladdr(agent_path, &self) || self.dli_fname[0] != '/' || strpbrk(self.dli_fname, " :")) return;
    stpncpy(agent_path, self.dli_fname, sizeof agent_path - 1);
    lc_plain_agent_path(agent_path);
    lc_preload_path(agent_path, preload_path);
}

void lc_children_trust_filters(void) {
    if (!leaves_children_alone) harmless_filters = lc_read_status_fields(LC_OWN_STATUS).filters;
}

void lc_children_leave_alone(void) {
    leaves_children_alone = true;
}

/* Not after chroot, or a change to a user who may not read it. Like exec, `access` sets capabilities aside. */
static bool agent_is_in_reach(void) {
    return !leaves_children_alone && (!agent_path[0] || access(agent_path, R_OK) == 0);
}

static lc_injection injection(void) {
    const char *session = agent_path[0] ? lc_channel_variable() : NULL;
    lc_injection made = {agent_path, session, .preload = preload_path, .harmless_filters = harmless_filters};
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->prepare_child) lc_features[i]->prepare_child(&made);
    }
    return made;
}

static size_t room_for(char *const *environment) {
    size_t room =
        injection().session || lc_preloads_agent(environment) ? lc_injection_room(injection(), environment) : 0;
    return room <= MOST_POINTERS ? room : 0;
}

typedef enum { BY_PATH, BY_COMMAND } naming;

static char *const *environment_for(const char *program, naming named, char *const *arguments, char *const *environment,
                                    char **room) {
    int saved = errno;
    /* A bad name is for the call itself to refuse. */
    bool can_load = lc_may_preload_for(arguments, environment) && agent_is_in_reach() &&
                    lc_is_readable((uintptr_t)program, 1) &&
                    (named == BY_PATH ? lc_can_preload_into(program)
                                      : lc_can_preload_into_command(program, lc_environment_get(environ, "PATH")));
    errno = saved;
    if (!can_load) return lc_withhold(environment, room);
    lc_injection current = injection();
    return current.session ? lc_inject(current, environment, room) : environment;
}

/* A macro, because the room must belong to the caller's frame. */
#define FOLLOW(program, named, arguments, environment)                                                                 \
    do {                                                                                                               \
        size_t pointers = room_for(environment);                                                                       \
        if (pointers)                                                                                                  \
            (environment) =                                                                                            \
                environment_for(program, named, arguments, environment, alloca(pointers * sizeof(char *)));            \
    } while (0)

static int hooked_execve(const char *path, char *const arguments[], char *const environment[]) {
    FOLLOW(path, BY_PATH, arguments, environment);
    lc_notify_features(LC_ON_FLUSH);
    return execve(path, arguments, environment);
}

static int hooked_execvpe(const char *file, char *const arguments[], char *const environment[]) {
    FOLLOW(file, BY_COMMAND, arguments, environment);
    lc_notify_features(LC_ON_FLUSH);
    return execvpe(file, arguments, environment);
}

static int hooked_fexecve(int fd, char *const arguments[], char *const environment[]) {
    char path[] = "/proc/self/fd/0123456789", *digit = path + strlen("/proc/self/fd/");
    for (int rest = fd; rest > 0; rest /= 10) digit++;
    digit += fd <= 0;
    *digit = '\0';
    for (int rest = fd; rest > 0; rest /= 10) *--digit = (char)('0' + rest % 10);
    FOLLOW(path, BY_PATH, arguments, environment);
    lc_notify_features(LC_ON_FLUSH);
    return fexecve(fd, arguments, environment);
}

static int hooked_execv(const char *path, char *const arguments[]) {
    return hooked_execve(path, arguments, environ);
}

static int hooked_execvp(const char *file, char *const arguments[]) {
    return hooked_execvpe(file, arguments, environ);
}

typedef int exec_function(const char *file, char *const arguments[], char *const environment[]);

static int exec_list(exec_function *exec, const char *file, const char *first, va_list rest, bool has_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 0;
    for (const char *next = first; next; next = va_arg(counting, const char *)) count++;
    va_end(counting);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) arguments[i] = va_arg(rest, char *);
    return exec(file, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define HOOK_EXEC_LIST(name, exec, has_environment)                                                                    \
    static int hooked_##name(const char *file, const char *first, ...) {                                               \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = exec_list(exec, file, first, rest, has_environment);                                              \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

HOOK_EXEC_LIST(execl, hooked_execve, false)
HOOK_EXEC_LIST(execle, hooked_execve, true)
HOOK_EXEC_LIST(execlp, hooked_execvpe, false)

static int hooked_posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                              const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    FOLLOW(path, BY_PATH, arguments, environment);
    return posix_spawn(pid, path, actions, attributes, arguments, environment);
}

static int hooked_posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                               const posix_spawnattr_t *attributes, char *const arguments[],
                               char *const environment[]) {
    FOLLOW(file, BY_COMMAND, arguments, environment);
    return posix_spawnp(pid, file, actions, attributes, arguments, environment);
}

/* These start a shell from inside libc, with the process's own environment. */
static void before_shell(void) {
    int saved = errno;
    if (lc_preloads_agent(environ) && !(agent_is_in_reach() && lc_can_preload_into("/bin/sh")))
        lc_remove_agent_from(getenv("LD_PRELOAD"));
    errno = saved;
}

static int hooked_system(const char *command) {
    before_shell();
    return system(command); /* NOLINT(cert-env33-c): it is the program's call */
}

static FILE *hooked_popen(const char *command, const char *mode) {
    before_shell();
    return popen(command, mode); /* NOLINT(cert-env33-c) */
}

const lc_hook lc_child_hooks[] = {
    LC_HOOK(system),
    LC_HOOK(popen),
    LC_HOOK(execve),
    LC_HOOK(execvpe),
    LC_HOOK(fexecve),
    LC_HOOK(execv),
    LC_HOOK(execvp),
    LC_HOOK(execl),
    LC_HOOK(execle),
    LC_HOOK(execlp),
    LC_HOOK(posix_spawn),
    LC_HOOK(posix_spawnp),
    {0},
};
