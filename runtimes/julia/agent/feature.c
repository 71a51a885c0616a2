/* Julia's row in the agent's table of features. */
#include "agent/features.h"
#include "agent/support/channel.h"
#include "runtimes/julia/agent/codegen.h"
#include "runtimes/julia/agent/exceptions.h"
#include "runtimes/julia/agent/frames.h"
#include "runtimes/julia/agent/heap/allocations.h"
#include "runtimes/julia/agent/heap/gc_sampling.h"
#include "runtimes/julia/agent/heap/overheads.h"
#include "runtimes/julia/agent/heap/untagged.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/lint.h"
#include "runtimes/julia/agent/locks.h"
#include "runtimes/julia/agent/missing_hooks.h"
#include "runtimes/julia/agent/objects.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/waits.h"
#include "runtimes/julia/agent/zones.h"

static void hook_waits(void) {
    lc_julia_hooks_are_pending();
    if (lc_channel_session()->wall_since)
        lc_hooks_install((const lc_hook *[]){lc_julia_wait_hooks, lc_julia_lock_hooks, lc_julia_exception_hooks, NULL});
}

static void hook_zones(void) {
    if (lc_zones_are_wanted())
        lc_hooks_install((const lc_hook *[]){lc_julia_zone_hooks, lc_julia_exception_hooks, NULL});
    lc_julia_hooks_are_requested();
}

static void on_sample(void) {
    lc_gc_sampling_on_tick();
    lc_julia_note_missing_hooks();
}

static void before_cpu_sample(lc_agent_thread *thread, int64_t time) {
    (void)time;
    lc_julia_describe_locks(thread);
}

static const lc_hook *const hooks[] = {
    lc_julia_object_hooks,    lc_julia_task_hooks,    lc_julia_interpreter_hooks,
    lc_julia_frame_hooks,     lc_julia_codegen_hooks, lc_julia_lint_hooks,
    lc_julia_allocator_hooks, lc_julia_gc_hooks,      NULL,
};

static const lc_runtime_allocator allocator = {
    .hooks = lc_julia_allocator_code_hooks,
    .start = lc_julia_allocations_begin,
    .flush = lc_untagged_count_all,
    .stop = lc_julia_allocations_end,
    .owns_code = lc_is_julia_allocator_code,
    .is_overhead = lc_is_julia_overhead,
};

const lc_feature lc_julia_feature = {
    .hooks = hooks,
    .on[LC_BEFORE_START] = hook_waits,
    .on[LC_ON_START] = hook_zones,
    .on[LC_ON_SAMPLE] = on_sample,
    .on[LC_BEFORE_STOP] = lc_julia_lint,
    .thread_data = &lc_julia_thread_data,
    .allocator = &allocator,
    .before_cpu_sample = before_cpu_sample,
};
