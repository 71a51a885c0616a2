#include "agent/process/shutdown.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/process/children.h"
#include "agent/sample/signal_stack.h"
#include "agent/sample/signals.h"
#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/support/state.h"
#include "os/clock.h"
#include "wire/task_status.h"

static void send_note(lc_agent_state reason) {
    lc_wire_finding *note = lc_channel_reserve_patiently(LC_WIRE_FINDING, sizeof *note, lc_own_tid());
    if (!note) return;
    note->line = 0;
    note->kind[0] = note->file[0] = '\0';
    (void)snprintf(note->message, sizeof note->message, "%s %s, so the agent stopped there.", lc_program_name(),
                   lc_why_absent(reason));
    lc_channel_send(note);
}

static void have_perf_events_closed(void) {
    lc_wire_stopped *record;
    do {
        lc_channel_wait_for_room();
        record = lc_channel_reserve(LC_WIRE_STOPPED, sizeof *record, lc_own_tid());
    } while (!record && lc_session_is_recording(lc_channel_session()));
    if (!record) return;
    record->pid = (uint32_t)getpid();
    lc_channel_send(record);
    lc_channel_wait_until_read();
}

/* A thread that waits for a processor may have a signal pending, or be in the handler, where the signal is blocked.
   Even the return from a handler is a system call. */
static void wait_for_signals_under_way(void) {
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) return;
    int64_t deadline = lc_now() + LC_SECOND;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        char path[64];
        (void)snprintf(path, sizeof path, "/proc/self/task/%.16s/status", entry->d_name);
        while (entry->d_name[0] != '.' && lc_now() < deadline) {
            lc_status_fields status = lc_read_status_fields(path);
            if (!status.is_runnable || !((status.pending | status.blocked) & LC_SAMPLE_BIT)) break;
            sched_yield();
        }
    }
    closedir(tasks);
}

void lc_agent_stop(lc_agent_state reason) {
    if (lc_channel_image() && !lc_channel_is_own_process()) {
        /* A child of vfork or clone has no timer and no perf event, and may share its parent's memory. */
        if (reason != LC_STOPPED_BY_FEW_SIGNALS) lc_children_leave_alone();
        return;
    }
    lc_agent_lock();
    if (lc_channel_image()) {
        lc_notify_features(LC_ON_STOP);
        lc_threads_stop_all();
        send_note(reason);
        have_perf_events_closed();
        wait_for_signals_under_way();
    }
    lc_signal_stack_give_back();
    lc_channel_leave();
    lc_children_leave_alone();
    lc_agent_set_state(reason);
    lc_agent_unlock();
}
