/* `linecost run`: starts a program and records it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "os/process.h"
#include "query/runtimes.h"
#include "record/launch/child.h"
#include "record/launch/command.h"

/* As shells have them. */
enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

static char **command_from(const lc_arguments *arguments, lc_arena *arena) {
    const lc_runtime_rules *runtime = lc_runtime_of_source(arguments->operands[0]);
    if (!runtime || !runtime->interpreter) return arguments->operands;
    char **command = lc_arena_alloc(arena, (size_t)arguments->operand_count + 2, sizeof *command);
    command[0] = lc_arena_format(arena, "%s", runtime->interpreter);
    for (int i = 0; i < arguments->operand_count; i++) command[i + 1] = arguments->operands[i];
    return command;
}

static int say_why_not_started(char *const *command, int cause, bool added_interpreter) {
    if (cause != ENOENT) {
        lc_say("cannot run %s: %s", command[0], strerror(cause));
        return EXIT_CANNOT_EXECUTE;
    }
    if (added_interpreter)
        lc_say("%s is not on PATH; install it, or name it: linecost run /path/to/%s %s", command[0], command[0],
               command[1]);
    else if (!strchr(command[0], '/') && access(command[0], X_OK) == 0)
        lc_say("%s: command not found; for the file in this folder, write ./%s", command[0], command[0]);
    else
        lc_say("%s: command not found", command[0]);
    return EXIT_NOT_FOUND;
}

static int record(lc_recording *recording, const lc_arguments *arguments, char *const *command,
                  const char *rank_pattern, bool *was_interrupted) {
    lc_error error;
    lc_command_outcome outcome;
    if (!lc_record_command(recording, command, &outcome, &error)) return lc_say_failure(&error);
    if (outcome.exec_error) return say_why_not_started(command, outcome.exec_error, command != arguments->operands);
    if (rank_pattern)
        lc_report_rank(recording, arguments, rank_pattern);
    else
        lc_report_recording(recording, arguments);
    *was_interrupted = outcome.was_interrupted;
    return outcome.status;
}

int lc_command_run(const lc_arguments *arguments) {
    lc_reserve_standard_streams();
    lc_error error;
    lc_record_options options = lc_record_options_from(arguments);
    char *rank_pattern = lc_own_rank() >= 0 ? lc_pattern_for_ranks(options.output) : NULL;
    lc_recording recording;
    if (!lc_recording_create(&recording, &options, &error)) {
        free(rank_pattern);
        return lc_say_failure(&error);
    }
    lc_arena arena = {0};
    bool was_interrupted = false;
    int status = record(&recording, arguments, command_from(arguments, &arena), rank_pattern, &was_interrupted);
    lc_arena_free(&arena);
    lc_recording_free(&recording);
    free(rank_pattern);
    if (was_interrupted) lc_die_of_interrupt();
    return status;
}
