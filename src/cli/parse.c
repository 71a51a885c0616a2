#include "cli/parse.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "query/nearest.h"

/* What getopt_long needs to know of one command's options. */
typedef struct {
    LC_ARRAY(struct option) names;
    lc_buffer letters;
} getopt_tables;

static int code_of(const lc_option *option) {
    return option->letter ? option->letter : UCHAR_MAX + 1 + (int)(option - lc_options);
}

static getopt_tables tables_for(const lc_command *command) {
    getopt_tables tables = {0};
    lc_buffer_add_text(&tables.letters, command->operands == LC_OPERANDS_COMMAND ? "+:" : ":");
    for (const lc_option *option = lc_options; option->name; option++) {
        if (!lc_command_takes(command, option)) continue;
        int has_value = lc_option_needs_value(option) ? required_argument
                        : option->value               ? optional_argument
                                                      : no_argument;
        LC_PUSH(tables.names, (struct option){option->name, has_value, NULL, code_of(option)});
        if (option->letter) lc_buffer_format(&tables.letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    LC_PUSH(tables.names, (struct option){0});
    return tables;
}

static const lc_option *option_with_code(const lc_command *command, int code) {
    for (const lc_option *option = lc_options; option->name; option++)
        if (lc_command_takes(command, option) && code_of(option) == code) return option;
    return NULL;
}

static bool unknown_option(const lc_command *command, const char *word, lc_error *error) {
    char *typed = lc_format("%.*s", (int)strcspn(word, "="), word);
    lc_arena names = {0};
    lc_nearest nearest = {.wanted = typed};
    for (const lc_option *option = lc_options; option->name; option++)
        if (lc_command_takes(command, option))
            lc_nearest_offer(&nearest, lc_arena_format(&names, "--%s", option->name));
    lc_buffer suggestion = {0};
    lc_nearest_suggest(&nearest, &suggestion);
    lc_error_set(error, "%s has no option %s.%s", command->name, typed, lc_buffer_text(&suggestion));
    LC_ARRAY_FREE(suggestion);
    lc_arena_free(&names);
    free(typed);
    return false;
}

static bool take_option(const lc_command *command, int code, char **argv, lc_arguments *arguments, lc_error *error) {
    bool refused = code == ':' || code == '?';
    const lc_option *option = option_with_code(command, refused ? optopt : code);
    if (!option && optopt) return lc_fail(error, "%s has no option -%c", command->name, optopt);
    if (!option) return unknown_option(command, argv[optind - 1], error);
    if (lc_option_needs_value(option) && (refused || !*optarg))
        return lc_fail(error, "--%s needs a value: %s", option->name, option->value);
    if (refused) return lc_fail(error, "--%s takes no value", option->name);
    if (lc_groups_refuse(command->options, option)) arguments->refused = option->name;
    return option->set(option, optarg, arguments, error);
}

static bool check_pair(const lc_command *command, const lc_arguments *arguments, lc_error *error) {
    if (arguments->operand_count != 2)
        return lc_fail(error, "%s compares two profiles, the old and the new, and was given %d", command->name,
                       arguments->operand_count);
    return strcmp(arguments->operands[0], "-") != 0 || strcmp(arguments->operands[1], "-") != 0 ||
           lc_fail(error, "only one of the two profiles can be standard input");
}

static bool check_operands(const lc_command *command, const lc_arguments *arguments, lc_error *error) {
    if (command->operands == LC_OPERANDS_COMMAND)
        return arguments->operand_count > 0 || lc_fail(error, "%s needs a command to profile", command->name);
    if (command->operands == LC_OPERANDS_PROFILES)
        return arguments->operand_count > 0 || lc_fail(error, "%s needs the files to read", command->name);
    if (command->operands == LC_OPERANDS_PROFILE_OR_PAIR)
        return arguments->operand_count < 2 || check_pair(command, arguments, error);
    if (command->operands == LC_OPERANDS_PAIR) return check_pair(command, arguments, error);
    if (command->operands == LC_OPERANDS_PID)
        return arguments->operand_count == 1 ||
               lc_fail(error, "%s needs one %s", command->name, arguments->tracy ? "HOST:PORT" : "pid");
    int most = command->operands == LC_OPERANDS_PROFILE ? 1 : 0;
    if (arguments->operand_count <= most) return true;
    return lc_fail(error, "%s takes %s, so '%s' is one too many", command->name, most ? "one file" : "no operand",
                   arguments->operands[most]);
}

bool lc_parse_arguments(const lc_command *command, int argc, char **argv, lc_arguments *arguments, lc_error *error) {
    *arguments = lc_default_arguments();
    getopt_tables tables = tables_for(command);
    bool fine = true;
    for (int code;
         fine && (code = getopt_long(argc, argv, lc_buffer_text(&tables.letters), tables.names.items, NULL)) != -1;)
        fine = take_option(command, code, argv, arguments, error);
    LC_ARRAY_FREE(tables.names);
    LC_ARRAY_FREE(tables.letters);
    arguments->operands = argv + optind;
    arguments->operand_count = argc - optind;
    return fine && (arguments->help || check_operands(command, arguments, error));
}

void lc_arguments_free(lc_arguments *arguments) {
    LC_ARRAY_FREE(arguments->query.filters);
    LC_ARRAY_FREE(arguments->lint_files);
    lc_lint_free(&arguments->lint);
    lc_arena_free(&arguments->arena);
}
