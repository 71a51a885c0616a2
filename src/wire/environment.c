#include "wire/environment.h"

#include <string.h>

#include "wire/session.h"

/* An item that a variable's list must hold, or NULL. */
typedef struct {
    const char *name, *item;
    bool yields; /* to a value of the user's */
} addition;

enum { ADDITIONS = 4, NEW_VARIABLES = ADDITIONS + 2 };

static void list_additions(lc_injection injection, addition additions[ADDITIONS]) {
    additions[0] = (addition){"LD_PRELOAD", injection.agent, false};
    /* A program built with AddressSanitizer otherwise refuses to start behind a preloaded library. */
    additions[1] = (addition){"ASAN_OPTIONS", "verify_asan_link_order=0", false};
    additions[2] = (addition){LC_CUDA_VARIABLE, injection.gpu ? injection.agent : NULL, true};
    /* The user's layers would see the agent's calls, so with those it goes below them, into the drivers' tables. */
    additions[3] = (addition){"OPENCL_LAYERS", injection.gpu ? injection.agent : NULL, true};
}

static bool defines(const char *entry, const char *name) {
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

const char *lc_environment_get(char *const *environment, const char *name) {
    for (; environment && *environment; environment++)
        if (defines(*environment, name)) return *environment + strlen(name) + 1;
    return NULL;
}

static size_t count_entries(char *const *environment) {
    size_t count = 0;
    while (environment && environment[count]) count++;
    return count;
}

size_t lc_injection_room(lc_injection injection, char *const *environment) {
    addition additions[ADDITIONS];
    list_additions(injection, additions);
    size_t bytes = 0;
    for (size_t i = 0; i < ADDITIONS; i++) {
        const char *value = lc_environment_get(environment, additions[i].name);
        if (!additions[i].item) continue;
        bytes += strlen(additions[i].name) + (value ? strlen(value) : 0) + strlen(additions[i].item) + sizeof "=:";
    }
    return count_entries(environment) + NEW_VARIABLES + 1 + bytes / sizeof(char *) + 1;
}

char **lc_inject(lc_injection injection, char *const *environment, char **room) {
    size_t count = count_entries(environment);
    char *text = (char *)(room + count + NEW_VARIABLES + 1);
    if (count) memcpy(room, environment, count * sizeof *room);

    addition additions[ADDITIONS];
    list_additions(injection, additions);
    for (size_t i = 0; i < ADDITIONS; i++) {
        const char *value = lc_environment_get(environment, additions[i].name);
        if (!additions[i].item || (value && (additions[i].yields || strstr(value, additions[i].item)))) continue;
        size_t at = 0;
        while (at < count && !defines(room[at], additions[i].name)) at++;
        if (at == count) count++;
        room[at] = text;
        text = stpcpy(stpcpy(text, additions[i].name), "=");
        if (value && *value) text = stpcpy(stpcpy(text, value), ":");
        text = stpcpy(text, additions[i].item) + 1;
    }
    if (!lc_environment_get(environment, LC_SESSION_VARIABLE)) room[count++] = (char *)injection.session;
    /* Has Julia put its JIT objects on the GDB list. */
    if (!lc_environment_get(environment, "ENABLE_GDBLISTENER")) room[count++] = "ENABLE_GDBLISTENER=1";
    room[count] = NULL;
    return room;
}
