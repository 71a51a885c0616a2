/* The one table of runtimes: the languages and threading libraries that linecost knows. Each has a folder and a row.
   The row lists the parts that the folder has, and each layer of linecost takes its own part from it.

   Part     Files of runtimes/NAME/   Built into                 Defines
   RUNTIME  runtime.c                 everything                 `lc_NAME_runtime`, below
   WALK     walk/                     the agent and the recorder what runtimes/walk.h asks for; signal-safe
   AGENT    agent/                    the agent                  `lc_NAME_feature` (agent/features.h)
   TASKS    agent/                    the agent                  the functions on tasks in agent/features.h
   SYMBOL   symbol/                   the recorder               `lc_NAME_symbols` (runtimes/symbol.h)
   RECORD   record/                   the recorder               `lc_NAME_recorder` (runtimes/record.h)
   RULES    rules.c, rules/           the executable and page    `lc_NAME_rules` (runtimes/rules.h); portable

   This header is portable, and everything in it is signal-safe. */
#ifndef LC_RUNTIMES_RUNTIME_H
#define LC_RUNTIMES_RUNTIME_H

#include <stdbool.h>
#include <string.h>

/* clang-format off */
#define LC_RUNTIMES(RUNTIME, WALK, AGENT, TASKS, SYMBOL, RECORD, RULES)                                                \
    RUNTIME(go)                 AGENT(go)                                              RULES(go)                       \
    RUNTIME(openmp)             AGENT(openmp)                           RECORD(openmp) RULES(openmp)                   \
    RUNTIME(julia)  WALK(julia) AGENT(julia)  TASKS(julia) SYMBOL(julia) RECORD(julia) RULES(julia)                    \
    RUNTIME(cuda)                                                                      RULES(cuda)                     \
    RUNTIME(mpi)                AGENT(mpi)                                             RULES(mpi)                      \
    RUNTIME(native)                                                                    RULES(native)
/* clang-format on */

/* Each calls X(NAME) for the runtimes that have that part. */
#define LC_SKIP(name)
#define LC_EACH_RUNTIME(X) LC_RUNTIMES(X, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP)
#define LC_EACH_RUNTIME_WALK(X) LC_RUNTIMES(LC_SKIP, X, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP)
#define LC_EACH_RUNTIME_AGENT(X) LC_RUNTIMES(LC_SKIP, LC_SKIP, X, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP)
#define LC_EACH_RUNTIME_TASKS(X) LC_RUNTIMES(LC_SKIP, LC_SKIP, LC_SKIP, X, LC_SKIP, LC_SKIP, LC_SKIP)
#define LC_EACH_RUNTIME_SYMBOL(X) LC_RUNTIMES(LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, X, LC_SKIP, LC_SKIP)
#define LC_EACH_RUNTIME_RECORD(X) LC_RUNTIMES(LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, X, LC_SKIP)
#define LC_EACH_RUNTIME_RULES(X) LC_RUNTIMES(LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, LC_SKIP, X)

/* The numbers pass between an agent and its recorder, and are never saved. */
#define LC_RUNTIME_ID(name) LC_RUNTIME_##name,
typedef enum { LC_EACH_RUNTIME(LC_RUNTIME_ID) LC_RUNTIME_COUNT } lc_runtime_id;

/* Loops over the ids of the runtimes whose part in `table`, such as lc_rules_of, has that field set. */
// NOLINTBEGIN(bugprone-macro-parentheses): `id` is declared here
#define LC_FOR_RUNTIMES_WITH(id, table, field)                                                                         \
    for (lc_runtime_id id = 0; id < LC_RUNTIME_COUNT; id++)                                                            \
        if ((table)[id] && (table)[id]->field)
// NOLINTEND(bugprone-macro-parentheses)

/* Facts about a runtime's processes. Any field but the name may be NULL. */
typedef struct {
    const char *name;
    /* The runtime claims each file whose name starts so. The recorder reads names from the memory of a process that has
       run code of such a file, so that process waits at exit until the recorder has caught up. */
    const char *library;
    /* How the names of all its libraries start. No program deletes them, so they are not announced as they load. */
    const char *installed_libraries;
    /* NAME=VALUE, which a recorded program gets unless it has that variable. */
    const char *variable;
    /* A profile keeps only the names of files from a command line. It also keeps the first of these options, without
       its value, and the word after the second, which is a file that has yet to be written. */
    const char *kept_option, *output_option;
    /* A variable that makes the runtime wait, without a limit, until a Tracy capture has connected. */
    const char *tracy_wait_variable;
    /* A variable that switches the subsystems of its own zones on and off, in the form that --zones takes. */
    const char *zone_switches_variable;
    /* If the agent must stay out of its programs: why, as words that follow a program's name. */
    const char *why_agent_stays_out;
} lc_runtime;

#define LC_DECLARE_RUNTIME(name) extern const lc_runtime lc_##name##_runtime;
LC_EACH_RUNTIME(LC_DECLARE_RUNTIME)

/* By id. */
extern const lc_runtime *const lc_runtimes[LC_RUNTIME_COUNT];

/* The runtime that claims the executable or library at this path, or LC_RUNTIME_COUNT. */
lc_runtime_id lc_runtime_claiming(const char *path);

/* Whether the path is that of a library that comes with one of them. Signal-safe. */
static inline bool lc_is_runtimes_library(const char *path) {
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++) {
        const char *start = lc_runtimes[i]->installed_libraries;
        for (const char *slash = path; start && (slash = strchr(slash, '/')); slash++)
            if (strncmp(slash + 1, start, strlen(start)) == 0) return true;
    }
    return false;
}

#endif
