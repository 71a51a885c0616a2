#include "agent/process/lifecycle.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/code/code.h"
#include "agent/features.h"
#include "agent/hook/interceptors.h"
#include "agent/process/admission.h"
#include "agent/process/children.h"
#include "agent/process/library_loads.h"
#include "agent/process/ptracer.h"
#include "agent/process/restrictions.h"
#include "agent/process/shutdown.h"
#include "agent/sample/sampler.h"
#include "agent/sample/signal_stack.h"
#include "agent/sample/wait_mask.h"
#include "agent/support/channel.h"
#include "agent/support/state.h"
#include "base/memory.h"
#include "os/clock.h"
#include "wire/command_line.h"
#include "wire/environment.h"
#include "wire/rank.h"

enum { LONGEST_WAIT_AT_EXIT_S = 5 };

static char command[1024];
static _Thread_local bool samples_were_held;

static void begin_image(void) {
    lc_code_begin_image();
    lc_channel_begin_image(command);
}

/* A signal that arrives during fork makes the kernel start the call over, and a large process takes longer to fork
   than one period. The lock is not held across the call, because other libraries' handlers start and join threads. */
static void before_fork(void) {
    if (!lc_agent_has_stopped()) samples_were_held = lc_signals_hold(true);
}

static void after_fork(void) {
    if (!lc_agent_has_stopped()) lc_signals_hold(samples_were_held);
}

static void after_fork_in_child(void) {
    if (lc_agent_has_stopped()) return;
    int saved = errno;
    lc_threads_forget_all();
    lc_notify_features(LC_ON_FORK);
    if (lc_channel_image() && lc_session_is_recording(lc_channel_session())) {
        begin_image();
        lc_threads_adopt_self();
        lc_notify_features(LC_ON_CHILD_START);
    } else {
        lc_channel_close();
    }
    after_fork();
    errno = saved;
}

/* All in one call, because each call searches every library. */
static void install_hooks(void) {
    static const lc_hook *const core[] = {lc_thread_hooks, lc_signal_hooks, lc_signal_stack_hooks, lc_wait_mask_hooks,
                                          lc_unload_hooks, lc_child_hooks,  lc_restriction_hooks,  lc_deletion_hooks};
    size_t count = sizeof core / sizeof(const void *);
    LC_FOR_EACH_FEATURE (i) {
        for (const lc_hook *const *list = lc_features[i]->hooks; list && *list; list++) count++;
    }
    const lc_hook **lists = alloca((count + 1) * sizeof(const void *)), **next = mempcpy(lists, core, sizeof core);
    LC_FOR_EACH_FEATURE (i) {
        for (const lc_hook *const *list = lc_features[i]->hooks; list && *list; list++) *next++ = *list;
    }
    *next = NULL;
    lc_hooks_install(lists);
}

static void on_library_load(void) {
    lc_notify_features(LC_ON_LIBRARY_LOAD);
}

static void install_once(void) {
    static bool installed;
    if (installed) return;
    installed = true;
    lc_children_prepare();
    lc_signals_install(lc_take_sample);
    lc_signal_stack_prepare(lc_agent_stop);
    install_hooks();
    lc_hooks_after_each_load(on_library_load);
    on_library_load();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

bool lc_agent_join(const char *session_name, bool other_threads) {
    if (!lc_channel_open(session_name)) return false;
    lc_agent_set_state(LC_AGENT_SAMPLING);
    install_once();
    if (other_threads) lc_let_recorder_read();
    lc_notify_features(LC_BEFORE_START);
    lc_signals_reclaim();
    begin_image();
    if (other_threads)
        lc_threads_adopt_all();
    else
        lc_threads_adopt_self();
    lc_loads_begin();
    lc_notify_features(LC_ON_START);
    return true;
}

static bool serves_without_session(char *const *environment) {
    bool serves = false;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->on_missing_session) serves |= lc_features[i]->on_missing_session(environment);
    }
    return serves;
}

/* An agent that stays out checks no child, so it is not handed on. The exception is a runtime such as Go, in which
   launchers are written: their children would lose too much. */
static bool is_handed_on(lc_agent_state state, char *const *environment) {
    if (state == LC_ABSENT_NO_SESSION) return serves_without_session(environment);
    return state == LC_AGENT_SAMPLING || state >= LC_ABSENT_FOR_RUNTIME;
}

/* This runs before libc's own constructor, so `environ` is not set yet. It is when the agent is loaded late. */
__attribute__((constructor)) static void on_load(int count, char **words, char **environment) {
    int saved = errno;
    lc_interceptors_bypass();
    const char *session_name = lc_environment_get(environment, LC_SESSION_VARIABLE);
    lc_agent_state state = lc_libc_is_too_old() ? LC_ABSENT_OLD_LIBC
                           : session_name       ? lc_admission_check(environment)
                                                : LC_ABSENT_NO_SESSION;
    if (state == LC_AGENT_SAMPLING || state == LC_ABSENT_NO_SESSION) {
        lc_write_file_arguments(command, sizeof command, words, (size_t)count, AT_FDCWD);
        lc_channel_set_rank(lc_rank_in(environment));
    }
    if (state == LC_AGENT_SAMPLING) {
        lc_agent_lock();
        if (!lc_agent_join(session_name, environ != NULL)) state = LC_ABSENT_NO_SESSION;
        lc_agent_unlock();
    }
    if (session_name && !is_handed_on(state, environment) && lc_preloads_agent(environment))
        lc_remove_agent_from((char *)lc_environment_get(environment, "LD_PRELOAD"));
    lc_agent_set_state(state);
    errno = saved;
}

/* The recorder reads the names of a runtime's code from this process's memory. */
static bool wait_for_recorder(void) {
    if (!lc_libraries_include_runtime() || !lc_channel_is_own_process() || !lc_agent_try_lock()) return false;
    bool caught_up = lc_channel_image() && lc_channel_flush(LONGEST_WAIT_AT_EXIT_S * LC_SECOND);
    lc_agent_unlock();
    return caught_up;
}

/* The other libraries' destructors run after ours, and their samples have the runtime's frames that called `exit`. */
static void after_destructors(int status, void *unused) {
    (void)status, (void)unused;
    if (!lc_agent_has_stopped()) lc_signals_hold(true);
    wait_for_recorder();
}

__attribute__((destructor)) static void on_unload(void) {
    lc_notify_features(LC_ON_EXIT);
    if (wait_for_recorder()) on_exit(after_destructors, NULL);
}
