/* Completions for bash, zsh and fish, from the tables of commands and options. */
#include <string.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "runtimes/rules.h"

#define FOR_EACH_COMMAND(each)                                                                                         \
    for (const lc_command *(each) = lc_commands; (each)->name; (each)++)                                               \
        if (!(each)->is_internal)
#define FOR_EACH_OPTION(each, command)                                                                                 \
    for (const lc_option *(each) = lc_options; (each)->name; (each)++)                                                 \
        if (lc_command_offers(command, each))

static bool takes_path(const lc_option *option) {
    return option->value && (strcmp(option->value, "FILE") == 0 || strcmp(option->value, "PATH") == 0);
}

static void put_choices(const lc_option *option) {
    for (size_t i = 0; option->choice(i); i++) printf("%s%s", i ? " " : "", option->choice(i));
}

/* The first sentence, for use between single quotes. Each of `special` gets a backslash. */
static void put_summary(const char *text, const char *special) {
    for (; *text && !(*text == '.' && (!text[1] || text[1] == ' ')); text++) {
        if (strchr(special, *text)) putchar('\\');
        (void)(*text == '\'' ? fputs("'\\''", stdout) : putchar(*text));
    }
}

static void for_bash(void) {
    puts("_linecost() {\n    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} offers=\n"
         "    [[ $word == = ]] && word=\n    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
         "    if ((COMP_CWORD == 1)); then");
    printf("        offers='--help --version");
    FOR_EACH_COMMAND (command) printf(" %s", command->name);
    puts("'\n    else\n        case \"${COMP_WORDS[1]} $before ${word:0:1}\" in");
    FOR_EACH_COMMAND (command) {
        FOR_EACH_OPTION (option, command) {
            if (!option->choice) continue;
            printf("        '%s --%s '*) offers='", command->name, option->name);
            put_choices(option);
            puts("' ;;");
        }
        printf("        '%s '*' -') offers='", command->name);
        FOR_EACH_OPTION (option, command) printf(" --%s", option->name);
        puts("' ;;");
    }
    puts("        esac\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$word\")\n}\n"
         "complete -o default -F _linecost linecost");
}

static void put_zsh_option(const lc_option *option) {
    printf(" \\\n        '*--%s%s[", option->name, !option->value ? "" : lc_option_needs_value(option) ? "=" : "=-");
    put_summary(option->help, "[]:\\");
    printf("]%s", !option->value ? "" : lc_option_needs_value(option) ? ":value:" : "::value:");
    if (option->choice) {
        putchar('(');
        put_choices(option);
        putchar(')');
    }
    printf("%s'", takes_path(option) ? "_files" : "");
    if (option->letter) printf(" '-%c%s'", option->letter, option->value ? "+:value:_files" : "");
}

static void for_zsh(void) {
    puts("#compdef linecost\nif ((CURRENT == 2)); then\n    local -a offers=(");
    FOR_EACH_COMMAND (command) {
        printf("        '%s:", command->name);
        put_summary(command->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command offers\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    FOR_EACH_COMMAND (command) {
        printf("    %s) _arguments -S", command->name);
        FOR_EACH_OPTION (option, command) put_zsh_option(option);
        if (command->operands == LC_OPERANDS_COMMAND) printf(" '*::command:{_normal");
        LC_FOR_RUNTIMES_WITH (id, lc_rules_of, interpreter)
            if (command->operands == LC_OPERANDS_COMMAND) printf("; _files -g \"*%s\"", lc_rules_of[id]->extension);
        puts(command->operands == LC_OPERANDS_COMMAND ? "}' ;;"
             : command->operands == LC_OPERANDS_PID   ? " ':process:_pids' ;;"
             : command->operands == LC_OPERANDS_NONE  ? " ;;"
                                                      : " '*:file:_files' ;;");
    }
    puts("esac");
}

static void for_fish(void) {
    FOR_EACH_COMMAND (command) {
        printf("complete -c linecost -f -n __fish_use_subcommand -a %s -d '", command->name);
        put_summary(command->summary, "\\");
        puts("'");
        FOR_EACH_OPTION (option, command) {
            printf("complete -c linecost -n 'contains -- %s (commandline -opc)[2]' -l %s", command->name, option->name);
            if (option->letter) printf(" -s %c", option->letter);
            if (lc_option_needs_value(option)) printf(" %s", takes_path(option) ? "-r" : "-x");
            printf(" -a '");
            if (option->choice) put_choices(option);
            printf("' -d '");
            put_summary(option->help, "\\");
            puts("'");
        }
    }
}

int lc_command_completions(const lc_arguments *arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } shells[] = {{"bash", for_bash}, {"zsh", for_zsh}, {"fish", for_fish}};
    for (size_t i = 0; i < LC_COUNT_OF(shells); i++) {
        if (!arguments->shell || strcmp(arguments->shell, shells[i].name) != 0) continue;
        shells[i].print();
        lc_error error;
        return lc_flush_output(&error) ? LC_EXIT_OK : lc_say_failure(&error);
    }
    lc_say("completions needs a shell, as in --shell bash (see linecost completions --help)");
    return LC_EXIT_USAGE;
}
