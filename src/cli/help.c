#include "cli/help.h"

#include "ui/text/terminal.h"

enum { COMMAND_WIDTH = 15, OPTION_WIDTH = 24, WIDEST_HELP = 100 };

static lc_terminal page_for(FILE *stream) {
    lc_terminal terminal = lc_terminal_for(stream);
    terminal.width = LC_MIN(terminal.width, WIDEST_HELP);
    return terminal;
}

static void put_heading(lc_terminal *terminal, const char *heading) {
    lc_end_line(terminal);
    lc_put_line(terminal, LC_BOLD, "%s", heading);
}

static void put_entry(lc_terminal *terminal, const char *name, int width, const char *text) {
    lc_put_spaces(terminal, 2);
    lc_put_fitted(terminal, LC_PLACE, name, width - 2, LC_KEEP_START);
    lc_put_wrapped(terminal, LC_PLAIN, text, width);
}

void lc_print_overview(FILE *stream) {
    lc_terminal terminal = page_for(stream);
    lc_put_wrapped(&terminal, LC_PLAIN, "linecost shows which of your lines is slow, in Julia and in native code.", 0);
    put_heading(&terminal, "Usage");
    lc_put_line(&terminal, LC_PLAIN, "  linecost COMMAND [OPTIONS]");
    lc_put_line(&terminal, LC_PLAIN, "  linecost COMMAND --help");
    lc_put_line(&terminal, LC_PLAIN, "  linecost --version");
    put_heading(&terminal, "Commands");
    for (const lc_command *command = lc_commands; command->name; command++)
        if (!command->is_internal) put_entry(&terminal, command->name, COMMAND_WIDTH, command->summary);
    put_heading(&terminal, "To start");
    lc_put_line(&terminal, LC_PLAIN, "  linecost run ./solver");
    lc_put_line(&terminal, LC_PLAIN, "  linecost run solver.jl");
}

char *lc_option_synopsis(const lc_option *option) {
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return lc_format("%s--%s%s%s", option->letter ? letter : "", option->name, lc_option_needs_value(option) ? " " : "",
                     option->value ? option->value : "");
}

char *lc_option_description(const lc_option *option) {
    if (!option->choice) return lc_format("%s", option->help);
    char *choices = lc_list_choices(option->choice),
         *text = lc_format("%s %s is %s.", option->help, option->value, choices);
    free(choices);
    return text;
}

static void put_option(lc_terminal *terminal, const lc_option *option) {
    char *name = lc_option_synopsis(option), *text = lc_option_description(option);
    put_entry(terminal, name, OPTION_WIDTH, text);
    free(text);
    free(name);
}

void lc_print_help(FILE *stream, const lc_command *command) {
    lc_terminal terminal = page_for(stream);
    lc_put_wrapped(&terminal, LC_PLAIN, command->summary, 0);
    put_heading(&terminal, "Usage");
    lc_put_line(&terminal, LC_PLAIN, "  linecost %s%s%s", command->name, *command->usage ? " " : "", command->usage);
    if (command->operands == LC_OPERANDS_PROFILE)
        lc_put_line(&terminal, LC_PLAIN, "  FILE is %s unless you name another, or - for standard input.",
                    LC_DEFAULT_PROFILE);
    put_heading(&terminal, "Options");
    for (const lc_option *option = lc_options; option->name; option++)
        if (lc_command_offers(command, option)) put_option(&terminal, option);
    if (command->options & LC_OPTIONS_QUERY) {
        lc_end_line(&terminal);
        lc_put_spaces(&terminal, 2);
        lc_put_wrapped(&terminal, LC_PLAIN, LC_PATTERN_HELP, 2);
    }
    put_heading(&terminal, "Examples");
    for (size_t i = 0; i < LC_MAX_EXAMPLES && command->examples[i].line; i++) {
        const lc_example *example = &command->examples[i];
        lc_put_line(&terminal, LC_PLACE, "  linecost %s%s%s", command->name, *example->line ? " " : "", example->line);
        lc_put_spaces(&terminal, 6);
        lc_put_wrapped(&terminal, LC_PLAIN, example->meaning, 6);
    }
}
