#include "wire/environment.h"

#include <string.h>

#include "runtimes/runtime.h"
#include "wire/presence.h"
#include "wire/session.h"

#define FILTERS_VARIABLE "LINECOST_SECCOMP_FILTERS"

/* An item that a variable's list must hold, or NULL. */
typedef struct {
    const char *name, *item;
    bool yields; /* to a value of the user's */
} addition;

enum { ADDITIONS = 4, NEW_VARIABLES = ADDITIONS + 2 + LC_RUNTIME_COUNT, MOST_DIGITS = 20 };

static void list_additions(lc_injection injection, addition additions[ADDITIONS]) {
    additions[0] = (addition){"LD_PRELOAD", injection.preload, false};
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
    size_t bytes = sizeof FILTERS_VARIABLE "=" + MOST_DIGITS;
    for (size_t i = 0; i < ADDITIONS; i++) {
        const char *value = lc_environment_get(environment, additions[i].name);
        if (value) bytes += strlen(value);
        bytes += strlen(additions[i].name) + (additions[i].item ? strlen(additions[i].item) : 0) + sizeof "=:";
    }
    return count_entries(environment) + NEW_VARIABLES + 1 + bytes / sizeof(char *) + 1;
}

/* The variable's place among the `count` entries, which grow by one if it is new. */
static char **place_of(const char *name, char **entries, size_t *count) {
    size_t at = 0;
    while (at < *count && !defines(entries[at], name)) at++;
    if (at == *count) ++*count;
    return &entries[at];
}

static void write_number(char *text, uint64_t number) {
    char digits[MOST_DIGITS];
    size_t count = 0;
    do digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count) *text++ = digits[--count];
    *text = '\0';
}

/* `entry` is NAME=VALUE. */
static bool has_variable_of(char *const *environment, const char *entry) {
    for (size_t length = strcspn(entry, "=") + 1; environment && *environment; environment++)
        if (strncmp(*environment, entry, length) == 0) return true;
    return false;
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
        *place_of(additions[i].name, room, &count) = text;
        text = stpcpy(stpcpy(text, additions[i].name), "=");
        if (value && *value) text = stpcpy(stpcpy(text, value), ":");
        text = stpcpy(text, additions[i].item) + 1;
    }
    if (injection.harmless_filters > lc_harmless_filters_in(environment)) {
        *place_of(FILTERS_VARIABLE, room, &count) = text;
        write_number(stpcpy(text, FILTERS_VARIABLE "="), injection.harmless_filters);
    }
    if (!lc_environment_get(environment, LC_SESSION_VARIABLE)) room[count++] = (char *)injection.session;
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++) {
        const char *variable = lc_runtimes[i]->variable;
        if (variable && !has_variable_of(environment, variable)) room[count++] = (char *)variable;
    }
    room[count] = NULL;
    return room;
}

bool lc_preloads_agent(char *const *environment) {
    const char *list = lc_environment_get(environment, "LD_PRELOAD");
    return list && strstr(list, "/" LC_AGENT_FILE);
}

void lc_remove_agent_from(char *list) {
    for (char *name; (name = strstr(list, "/" LC_AGENT_FILE));) {
        char *start = name, *end = name + strcspn(name, ": ");
        while (start > list && !strchr(": ", start[-1])) start--;
        /* One separator goes with it. */
        if (start > list)
            start--;
        else if (*end)
            end++;
        size_t kept = strlen(end);
        memmove(start, end, kept + 1);
        /* /proc/PID/environ would show what was left behind. */
        memset(start + kept, 0, (size_t)(end - start));
    }
}

char **lc_withhold(char *const *environment, char **room) {
    size_t count = count_entries(environment), kept = 0;
    const char *list = lc_environment_get(environment, "LD_PRELOAD");
    for (size_t i = 0; i < count; i++) {
        room[kept++] = environment[i];
        if (!defines(environment[i], "LD_PRELOAD") || environment[i] + strlen("LD_PRELOAD=") != list) continue;
        char *rest = stpcpy(room[kept - 1] = (char *)(room + count + 1), "LD_PRELOAD=");
        stpcpy(rest, list);
        lc_remove_agent_from(rest);
        if (*list && !*rest) kept--;
    }
    room[kept] = NULL;
    return room;
}

uint64_t lc_harmless_filters_in(char *const *environment) {
    uint64_t count = 0;
    for (const char *digit = lc_environment_get(environment, FILTERS_VARIABLE); digit && *digit >= '0' && *digit <= '9';
         digit++)
        count = count * 10 + (uint64_t)(*digit - '0');
    return count;
}
