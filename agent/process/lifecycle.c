#include "agent/process/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/code/code.h"
#include "agent/gpu/gpu.h"
#include "agent/heap/heap.h"
#include "agent/heap/reporting.h"
#include "agent/hook/interceptors.h"
#include "agent/process/admission.h"
#include "agent/process/children.h"
#include "agent/process/library_loads.h"
#include "agent/process/ptracer.h"
#include "agent/process/restrictions.h"
#include "agent/sample/sampler.h"
#include "agent/sample/signal_stack.h"
#include "agent/sample/wait_mask.h"
#include "agent/support/channel.h"
#include "agent/zones/tracy.h"
#include "agent/zones/zones.h"
#include "os/clock.h"
#include "runtimes/go/agent/detection.h"
#include "runtimes/julia/agent/allocations.h"
#include "runtimes/julia/agent/exceptions.h"
#include "runtimes/julia/agent/frames.h"
#include "runtimes/julia/agent/gc_sampling.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/lint.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/waits.h"
#include "runtimes/julia/agent/zones.h"
#include "runtimes/openmp/agent/pools.h"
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
    lc_heap_forget(true);
    if (lc_channel_image() && lc_session_is_recording(lc_channel_session())) {
        begin_image();
        lc_threads_adopt_self();
        lc_lanes_after_fork();
    } else {
        lc_channel_close();
    }
    after_fork();
    errno = saved;
}

static void install_once(void) {
    static bool installed;
    if (installed) return;
    installed = true;
    lc_children_prepare();
    lc_signals_install(lc_take_sample);
    lc_hooks_install((const lc_hook *[]){lc_thread_hooks, lc_signal_hooks, lc_signal_stack_hooks, lc_wait_mask_hooks,
                                         lc_go_hooks, lc_library_hooks, lc_child_hooks, lc_restriction_hooks,
                                         lc_deletion_hooks, lc_pool_hooks, lc_julia_task_hooks,
                                         lc_julia_interpreter_hooks, lc_julia_frame_hooks, lc_julia_lint_hooks,
                                         lc_julia_allocator_hooks, lc_julia_gc_hooks, NULL});
    lc_watch_for_go_libraries();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

bool lc_agent_join(const char *session_name, bool other_threads) {
    if (!lc_channel_open(session_name)) return false;
    lc_agent_set_state(LC_AGENT_SAMPLING);
    install_once();
    if (other_threads) lc_let_recorder_read();
    if (lc_channel_session()->wall_since)
        lc_hooks_install((const lc_hook *[]){lc_julia_wait_hooks, lc_julia_exception_hooks, NULL});
    lc_signals_reclaim();
    begin_image();
    if (other_threads)
        lc_threads_adopt_all();
    else
        lc_threads_adopt_self();
    lc_loads_begin();
    lc_heap_begin(&lc_channel_session()->allocations);
    lc_zones_begin();
    if (lc_zones_are_wanted())
        lc_hooks_install((const lc_hook *[]){lc_julia_zone_hooks, lc_julia_exception_hooks, NULL});
    if (lc_channel_session()->tracy.wanted) lc_hooks_install((const lc_hook *[]){lc_tracy_hooks, NULL});
    lc_gpu_begin();
    return true;
}

/* This runs before libc's own constructor, so `environ` is not set yet. It is when the agent is loaded late. */
__attribute__((constructor)) static void on_load(int count, char **words, char **environment) {
    int saved = errno;
    lc_interceptors_bypass();
    const char *session_name = lc_environment_get(environment, LC_SESSION_VARIABLE);
    lc_agent_state state = session_name ? lc_admission_check(environment) : LC_ABSENT_NO_SESSION;
    if (state == LC_AGENT_SAMPLING || !session_name) {
        lc_write_file_arguments(command, sizeof command, words, (size_t)count, AT_FDCWD);
        lc_channel_set_rank(lc_rank_in(environment));
    }
    if (state == LC_AGENT_SAMPLING) {
        lc_agent_lock();
        if (!lc_agent_join(session_name, environ != NULL)) {
            state = LC_ABSENT_NO_SESSION;
            lc_tracy_after_recording(environment);
        }
        lc_agent_unlock();
    }
    lc_agent_set_state(state);
    errno = saved;
}

/* The recorder reads the modules and signatures of Julia's methods from this process's memory. */
static bool wait_for_recorder(void) {
    if (!lc_libraries_include_julia() || !lc_channel_is_own_process() || !lc_agent_try_lock()) return false;
    bool caught_up = lc_channel_image() && lc_channel_flush(LONGEST_WAIT_AT_EXIT_S * LC_SECOND);
    lc_agent_unlock();
    return caught_up;
}

/* The other libraries' destructors run after ours, and their samples have the Julia frames that called `exit`. */
static void after_destructors(int status, void *unused) {
    (void)status, (void)unused;
    if (!lc_agent_has_stopped()) lc_signals_hold(true);
    wait_for_recorder();
}

__attribute__((destructor)) static void on_unload(void) {
    lc_heap_prepare_for_exit();
    if (wait_for_recorder()) on_exit(after_destructors, NULL);
}
