#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/recorded.h"
#include "os/process.h"
#include "record/agent_path.h"
#include "record/launch.h"
#include "wire/environment.h"

/* As shells have them. */
enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

static char **command_from(const lc_arguments *arguments, lc_arena *arena) {
    if (!lc_ends_with(arguments->operands[0], ".jl")) return arguments->operands;
    char **command = lc_arena_alloc(arena, (size_t)arguments->operand_count + 2, sizeof *command);
    command[0] = "julia";
    for (int i = 0; i < arguments->operand_count; i++) command[i + 1] = arguments->operands[i];
    return command;
}

static void note_command(lc_profile *profile, char *const *command) {
    lc_buffer line = {0};
    for (char *const *word = command; *word; word++) lc_buffer_format(&line, "%s%s", word == command ? "" : " ", *word);
    profile->info.command = lc_profile_intern(profile, lc_buffer_text(&line));
    LC_ARRAY_FREE(line);

    char *executable = lc_find_executable(command[0]);
    const char *reason = executable ? lc_why_agent_cannot_enter(executable) : NULL;
    if (reason) lc_profile_add_note(profile, "%s %s, so it ran without being sampled.", command[0], reason);
    free(executable);
}

static int say_why_not_started(char *const *command, int cause, bool added_julia) {
    if (cause != ENOENT) {
        lc_say("cannot run %s: %s", command[0], strerror(cause));
        return EXIT_CANNOT_EXECUTE;
    }
    if (added_julia)
        lc_say("julia is not on PATH; install it, or name it: linecost run /path/to/julia %s", command[1]);
    else if (!strchr(command[0], '/') && access(command[0], X_OK) == 0)
        lc_say("%s: command not found; for the file in this folder, write ./%s", command[0], command[0]);
    else
        lc_say("%s: command not found", command[0]);
    return EXIT_NOT_FOUND;
}

static int record(lc_recording *recording, const lc_arguments *arguments, const char *agent, lc_arena *arena) {
    char **command = command_from(arguments, arena);
    /* A linecost that runs under another has a session of its own. */
    unsetenv(LC_SESSION_VARIABLE);
    lc_injection injection = {agent, recording->segment.variable};
    char **room = lc_arena_alloc(arena, lc_injection_room(injection, environ), sizeof *room);

    lc_error error;
    lc_child child;
    if (!lc_child_prepare(&child, command, lc_inject(injection, environ, room), &error)) return lc_say_failure(&error);
    if (!lc_recording_open_output(recording, child.pid, &error)) {
        lc_child_abandon(&child);
        return lc_say_failure(&error);
    }
    note_command(recording->profile, command);
    int cause = lc_child_start(&child);
    if (cause) return say_why_not_started(command, cause, command != arguments->operands);

    lc_recording_begin(recording);
    lc_ending ending = lc_child_wait(&child);
    lc_recording_end(recording, ending.cpu_time);
    lc_report_recording(recording, arguments);
    return ending.status;
}

int lc_command_run(const lc_arguments *arguments) {
    lc_reserve_standard_streams();
    lc_error error;
    lc_record_options options = lc_record_options_from(arguments);
    lc_recording recording;
    char *agent = lc_find_agent(&error);
    if (!agent || !lc_recording_create(&recording, &options, &error)) {
        free(agent);
        return lc_say_failure(&error);
    }
    lc_arena arena = {0};
    int status = record(&recording, arguments, agent, &arena);
    lc_arena_free(&arena);
    lc_recording_free(&recording);
    free(agent);
    return status;
}
