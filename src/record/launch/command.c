#include "record/launch/command.h"

#include <unistd.h>

#include "os/process.h"
#include "os/progress.h"
#include "record/launch/agent_path.h"
#include "record/launch/child.h"
#include "record/launch/credentials.h"
#include "record/out_of_memory.h"
#include "record/outside/observer.h"
#include "wire/environment.h"
#include "wire/loader.h"
#include "wire/task_status.h"

/* Returns whether it is to be sampled from outside. */
static bool note_command(lc_recording *recording, char *const *command) {
    char *line = lc_mask_command(command);
    lc_recording_set_command(recording, line);
    free(line);

    char *executable = lc_find_executable(command[0]);
    const char *reason = executable ? lc_why_not_sampled(executable) : NULL;
    if (reason) lc_profile_add_note(recording->profile, "%s %s, so it ran without being sampled.", command[0], reason);
    bool is_static = executable && !reason && lc_is_statically_linked(executable);
    free(executable);
    return is_static;
}

static bool prepare_with_agent(lc_child *child, const lc_segment *segment, char *const *command, lc_error *error) {
    if (segment->session->zones.wanted && !lc_invite_marks(error)) return false;
    char *agent = lc_find_agent(error);
    if (!agent) return false;
    /* A linecost that runs under another has a session of its own. */
    unsetenv(LC_SESSION_VARIABLE);
    char preload[PATH_MAX];
    lc_preload_path(agent, preload);
    lc_injection injection = {agent, segment->variable, segment->session->gpu.wanted, preload,
                              lc_read_status_fields(LC_OWN_STATUS).filters};
    char **room = lc_alloc(lc_injection_room(injection, environ), sizeof *room);
    lc_note_own_loader();
    bool can_load = lc_may_preload_for(command, environ) && lc_can_preload_into_command(command[0], getenv("PATH"));
    char **environment = can_load ? lc_inject(injection, environ, room) : lc_withhold(environ, room);
    bool prepared = lc_child_prepare(child, command, environment, error);
    free(room);
    free(agent);
    return prepared;
}

static void note_unseen_allocations(lc_recording *recording, bool was_killed) {
    const lc_session *session = recording->segment.session;
    if (session->allocations.wanted && session->has_had_agent && was_killed)
        lc_recording_add_note(recording, lc_format("The program was killed, so its last allocations and frees may be "
                                                   "missing, and what it still held counts as leaked."));
}

bool lc_record_command(lc_recording *recording, char *const *command, lc_command_outcome *outcome, lc_error *error) {
    lc_child child;
    if (!prepare_with_agent(&child, &recording->segment, command, error)) return false;
    if (!lc_recording_open_output(recording, child.pid, error)) {
        lc_child_abandon(&child);
        return false;
    }
    bool is_static = note_command(recording, command);
    lc_observer *observer = lc_observer_of_command(recording, child.pid, is_static);
    *outcome = (lc_command_outcome){.exec_error = lc_child_start(&child)};
    if (outcome->exec_error) {
        lc_observer_end(observer);
        return true;
    }

    lc_handle_out_of_memory(recording, &child);
    lc_observer_start(observer);
    lc_recording_begin(recording);
    lc_ending ending = lc_child_wait(&child);
    lc_out_of_memory_note_ending(ending);
    lc_observer_end(observer);
    note_unseen_allocations(recording, ending.was_killed);
    if (recording->segment.session->has_had_agent) recording->peak_resident = ending.peak_resident;
    recording->ending = ending.was_killed ? LC_ENDED_BY_SIGNAL : LC_ENDED_BY_EXIT;
    recording->ending_code = (uint32_t)(ending.was_killed ? ending.status - 128 : ending.status);
    lc_progress *progress = lc_progress_begin("Finishing the profile");
    lc_recording_end(recording, ending.cpu_time);
    lc_progress_end(progress);
    outcome->status = ending.status;
    outcome->was_interrupted = lc_was_interrupted(ending);
    return true;
}
