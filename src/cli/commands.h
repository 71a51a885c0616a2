/* The one table of commands. Each command is a file of its own, and returns its exit status. */
#ifndef LC_CLI_COMMANDS_H
#define LC_CLI_COMMANDS_H

#include "cli/options.h"
#include "record/output/destination.h"

enum { LC_EXIT_OK = 0, LC_EXIT_FAILURE = 1, LC_EXIT_USAGE = 2, LC_EXIT_REGRESSION = 3 };
enum { LC_MAX_EXAMPLES = 4 };

typedef enum {
    LC_OPERANDS_NONE,
    LC_OPERANDS_PROFILE, /* at most one */
    LC_OPERANDS_PAIR,    /* an old profile and a new one */
    LC_OPERANDS_PROFILE_OR_PAIR,
    LC_OPERANDS_PROFILES, /* at least one */
    LC_OPERANDS_COMMAND,  /* at least one, and the first ends our options */
    LC_OPERANDS_PID,      /* exactly one */
} lc_operands;

typedef struct {
    const char *line, *meaning;
} lc_example;

typedef struct {
    const char *name, *usage, *summary;
    lc_operands operands;
    unsigned options; /* LC_OPTIONS_… */
    int (*run)(const lc_arguments *arguments);
    lc_example examples[LC_MAX_EXAMPLES];
    bool is_internal; /* so help leaves it out */
} lc_command;

/* Ends with a row that has no name. */
extern const lc_command lc_commands[];

static inline bool lc_command_takes(const lc_command *command, const lc_option *option) {
    return option->groups & (command->options | LC_OPTIONS_HELP);
}

/* attach takes the agent's options only to say why it cannot follow them. */
static inline bool lc_groups_refuse(unsigned groups, const lc_option *option) {
    return groups & LC_OPTIONS_ATTACH && option->groups & LC_OPTIONS_AGENT;
}

/* For help and completions. */
static inline bool lc_command_offers(const lc_command *command, const lc_option *option) {
    return lc_command_takes(command, option) && !lc_groups_refuse(command->options, option);
}

int lc_command_run(const lc_arguments *arguments);
int lc_command_report(const lc_arguments *arguments);
int lc_command_attach(const lc_arguments *arguments);
int lc_command_top(const lc_arguments *arguments);
int lc_command_tree(const lc_arguments *arguments);
int lc_command_source(const lc_arguments *arguments);
int lc_command_info(const lc_arguments *arguments);
int lc_command_export(const lc_arguments *arguments);
int lc_command_callers(const lc_arguments *arguments);
int lc_command_calls(const lc_arguments *arguments);
int lc_command_asm(const lc_arguments *arguments);
int lc_command_flame(const lc_arguments *arguments);
int lc_command_html(const lc_arguments *arguments);
int lc_command_tui(const lc_arguments *arguments);
int lc_command_diff(const lc_arguments *arguments);
int lc_command_merge(const lc_arguments *arguments);
int lc_command_history(const lc_arguments *arguments);
int lc_command_serve(const lc_arguments *arguments);
int lc_command_manual(const lc_arguments *arguments);
int lc_command_completions(const lc_arguments *arguments);
int lc_command_lsp(const lc_arguments *arguments);
int lc_command_doctor(const lc_arguments *arguments);
int lc_command_record_parent(const lc_arguments *arguments);

#endif
