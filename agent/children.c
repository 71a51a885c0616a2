/* These hooks may run in a child of vfork or in a signal handler, so they build what they need on the stack. */
#include "agent/children.h"

#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "agent/channel.h"
#include "agent/gpu/gpu.h"
#include "agent/heap/keeper.h"
#include "wire/environment.h"

/* A larger environment is passed on as it is, rather than risk a thread's stack. */
enum { MOST_POINTERS = 4096 };

static const char *agent_path;

void lc_children_prepare(void) {
    Dl_info self;
    if (dladdr(&agent_path, &self) && self.dli_fname[0] == '/' && !strpbrk(self.dli_fname, " :"))
        agent_path = self.dli_fname;
}

static size_t room_for(char *const *environment) {
    lc_injection injection = {agent_path, lc_channel_variable(), lc_gpu_is_wanted()};
    size_t room = injection.agent && injection.session ? lc_injection_room(injection, environment) : 0;
    return room <= MOST_POINTERS ? room : 0;
}

static char *const *inject(char *const *environment, char **room) {
    lc_injection injection = {agent_path, lc_channel_variable(), lc_gpu_is_wanted()};
    return injection.session ? lc_inject(injection, environment, room) : environment;
}

/* A macro, because the room must belong to the caller's frame. */
#define FOLLOW(environment)                                                                                            \
    do {                                                                                                               \
        size_t pointers = room_for(environment);                                                                       \
        if (pointers) (environment) = inject(environment, alloca(pointers * sizeof(char *)));                          \
    } while (0)

static int hooked_execve(const char *path, char *const arguments[], char *const environment[]) {
    FOLLOW(environment);
    lc_heap_settle(false);
    return execve(path, arguments, environment);
}

static int hooked_execvpe(const char *file, char *const arguments[], char *const environment[]) {
    FOLLOW(environment);
    lc_heap_settle(false);
    return execvpe(file, arguments, environment);
}

static int hooked_fexecve(int fd, char *const arguments[], char *const environment[]) {
    FOLLOW(environment);
    lc_heap_settle(false);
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
    FOLLOW(environment);
    return posix_spawn(pid, path, actions, attributes, arguments, environment);
}

static int hooked_posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                               const posix_spawnattr_t *attributes, char *const arguments[],
                               char *const environment[]) {
    FOLLOW(environment);
    return posix_spawnp(pid, file, actions, attributes, arguments, environment);
}

const lc_hook lc_child_hooks[] = {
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
