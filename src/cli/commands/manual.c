/* The man page, from the tables of commands and options. */

#include "cli/help.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "runtimes/runtime.h"

static const struct {
    const char *name, *meaning;
} statuses[] = {{"0", "Success. run ends as the program did: with its status, or 128 plus the signal. If SIGINT killed "
                      "the program, run dies of SIGINT too."},
                {"1", "A failure, with one message that names the cause."},
                {"2", "Bad usage."},
                {"3", "diff --fail-above found a regression."},
                {"127", "run did not find the command."}},
  variables[] = {{"NO_COLOR", "Turns colour off."},
                 {"VISUAL, EDITOR", "The editor that tui opens."},
                 {"XDG_CACHE_HOME", "Holds the folder in which serve saves its reports."}};

static void put_line(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '"'  ? "\\(dq"
                             : *text == '\'' ? "\\(aq"
                                             : NULL;
        (void)(escape ? fputs(escape, stdout) : putchar(*text));
    }
    putchar('\n');
}

static void put_entry(const char *name, const char *text) {
    put_line(".TP\n.B ", name);
    put_line("", text);
}

static void put_options(unsigned groups) {
    for (const lc_option *option = lc_options; option->name; option++) {
        if (!(option->groups & groups) || lc_groups_refuse(groups, option)) continue;
        char *name = lc_option_synopsis(option), *text = lc_option_description(option);
        put_entry(name, text);
        free(name);
        free(text);
    }
}

static void put_command(const lc_command *command) {
    lc_arena texts = {0};
    put_line(".SS ", lc_arena_format(&texts, "linecost %s %s", command->name, command->usage));
    put_line("", lc_arena_format(&texts, "%s.%s", command->summary,
                                 command->options & LC_OPTIONS_QUERY ? " It takes the query options." : ""));
    put_options(command->options & ~LC_OPTIONS_QUERY);
    for (size_t i = 0; i < LC_MAX_EXAMPLES && command->examples[i].line; i++) {
        put_line(".TP\n.I ", lc_arena_format(&texts, "linecost %s %s", command->name, command->examples[i].line));
        put_line("", command->examples[i].meaning);
    }
    lc_arena_free(&texts);
}

int lc_command_manual(const lc_arguments *arguments) {
    (void)arguments;
    puts(".TH LINECOST 1 \"\" \"linecost " LINECOST_VERSION "\"\n.nh\n.ad l\n.SH NAME\n"
         "linecost \\- show which of your lines is slow, and why\n.SH SYNOPSIS\n.B linecost\n.I COMMAND\n[OPTIONS]\n"
         ".SH DESCRIPTION");
    put_line("",
             "linecost profiles Julia and native programs, with no rebuild and no root. The cost of library code is "
             "charged to the line of yours that called it. A FILE is " LC_DEFAULT_PROFILE " unless you name "
             "another, in any supported format, or - for standard input.");
    puts(".SH COMMANDS");
    for (const lc_command *command = lc_commands; command->name; command++)
        if (!command->is_internal) put_command(command);
    puts(".SH QUERY OPTIONS");
    put_line("", LC_PATTERN_HELP);
    put_options(LC_OPTIONS_QUERY);
    puts(".SH EXIT STATUS");
    for (size_t i = 0; i < LC_COUNT_OF(statuses); i++) put_entry(statuses[i].name, statuses[i].meaning);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < LC_COUNT_OF(variables); i++) put_entry(variables[i].name, variables[i].meaning);
    LC_FOR_RUNTIMES_WITH (id, lc_runtimes, zone_switches_variable)
        put_entry(lc_runtimes[id]->zone_switches_variable, "Switches subsystems on and off, before --zones does.");
    lc_error error;
    return lc_flush_output(&error) ? LC_EXIT_OK : lc_say_failure(&error);
}
