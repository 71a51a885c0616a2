#include "runtimes/julia/agent/exceptions.h"

#include "agent/zones/zones.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/waits.h"

static lc_original leave_try, pending_exceptions;

/* Before 1.12 every `try` is left this way, thrown out of or not. */
static bool may_have_caught(void *task) {
    return pending_exceptions.function && ((size_t(*)(void *))pending_exceptions.function)(task);
}

/* (handler), or from 1.12 on (task, handler). If neither is the task's handler, its structure is not as we think. */
static void hooked_leave_try(void *first, void *second) {
    uint64_t handler = lc_zones_are_wanted() ? lc_julia_current_task().handler : 0;
    if (handler && (handler == (uintptr_t)first || handler == (uintptr_t)second) && may_have_caught(first))
        lc_lane_write_event(LC_EVENT_CATCH, 0);
    ((void (*)(void *, void *))leave_try.function)(first, second);
    lc_julia_end_waits_below((uintptr_t)__builtin_frame_address(0));
}

const lc_hook lc_julia_exception_hooks[] = {
    {.name = "ijl_excstack_state", .original = &pending_exceptions},
    LC_HOOK_AT_ENTRY("ijl_eh_restore_state", leave_try),
    {0},
};
