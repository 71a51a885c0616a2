#include <locale.h>
#include <string.h>

#include "base/strings.h"
#include "cli/help.h"
#include "cli/message.h"
#include "cli/parse.h"
#include "os/out_of_memory.h"
#include "query/nearest.h"
#include "query/runtimes.h"

static const lc_command *find_command(const char *name) {
    lc_nearest nearest = {.wanted = name};
    for (const lc_command *command = lc_commands; command->name; command++) {
        if (strcmp(command->name, name) == 0) return command;
        lc_nearest_offer(&nearest, command->name);
    }
    lc_buffer next = {0};
    lc_nearest_suggest(&nearest, &next);
    if (strchr(name, '/') || lc_runtime_of_source(name))
        lc_buffer_format(&next, " To profile it: linecost run %s", name);
    lc_say("'%s' is not a command.%s", name, next.count ? lc_buffer_text(&next) : " See linecost --help");
    LC_ARRAY_FREE(next);
    return NULL;
}

static int help(const char *name) {
    const lc_command *command = name ? find_command(name) : NULL;
    if (name && !command) return LC_EXIT_USAGE;
    if (command)
        lc_print_help(stdout, command);
    else
        lc_print_overview(stdout);
    return LC_EXIT_OK;
}

static int run_with_lint(const lc_command *command, lc_arguments *arguments) {
    lc_error error;
    for (size_t i = 0; i < arguments->lint_files.count; i++)
        if (!lc_lint_load(&arguments->lint, arguments->lint_files.items[i], &error)) return lc_say_failure(&error);
    return command->run(arguments);
}

static int run_command(const lc_command *command, int argc, char **argv) {
    lc_arguments arguments;
    lc_error error;
    int status = LC_EXIT_USAGE;
    if (!lc_parse_arguments(command, argc, argv, &arguments, &error))
        lc_say("%s (see linecost %s --help)", error.message, command->name);
    else
        status = arguments.help ? help(command->name) : run_with_lint(command, &arguments);
    lc_arguments_free(&arguments);
    return status;
}

int main(int argc, char **argv) {
    /* Only the character set is the user's: numbers keep their point, for JSON and for scripts. */
    (void)setlocale(LC_CTYPE, "");
    /* Text is drawn a character at a time, and each line should still be one write. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    lc_set_out_of_memory_handler(NULL);
    if (argc < 2) {
        lc_print_overview(stderr);
        return LC_EXIT_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) return puts("linecost " LINECOST_VERSION) < 0;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) return help(argv[2]);
    const lc_command *command = find_command(word);
    return command ? run_command(command, argc - 1, argv + 1) : LC_EXIT_USAGE;
}
