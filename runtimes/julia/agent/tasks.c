#include "runtimes/julia/agent/tasks.h"

#include "agent/sample/origins.h"
#include "agent/support/own_memory.h"
#include "runtimes/julia/agent/objects.h"

/* Tasks are larger than this, so those within 64 MB of each other have slots of their own. */
enum { SMALLEST_TASK = 128, TASK_SLOTS = 1 << 19, ADDRESS_BITS = 48 };
enum { GC_BITS = 4, RUNNABLE = 0 };

/* A task's pgcstack, with its origin in the top bits. A new task at the same address replaces it. */
LC_DEFINE_SPARSE_ARRAY(slot, _Atomic uint64_t, TASK_SLOTS, 2048)

static lc_original tls_offset, new_task, current_task, set_gc_callback;

uint64_t lc_julia_pgcstack_variable(void) {
    /* It is 0 before Julia has started, and -1 where Julia is embedded and its variable cannot be read directly. */
    int64_t offset = tls_offset.variable ? *(const int64_t *)tls_offset.variable : 0;
    return offset && offset != -1 ? (uintptr_t)__builtin_thread_pointer() + (uint64_t)offset : 0;
}

uint64_t lc_julia_pgcstack(void) {
    const uint64_t *variable = lc_pointer_to(lc_julia_pgcstack_variable());
    return variable ? *variable : 0;
}

uint64_t lc_julia_running_task(void) {
    return current_task.function && lc_julia_pgcstack() ? ((uint64_t(*)(void))current_task.function)() : 0;
}

/* A task's innermost `try` comes four words after its pgcstack. */
lc_task lc_julia_current_task(void) {
    const uint64_t *pgcstack = lc_pointer_to(lc_julia_pgcstack());
    return (lc_task){(uintptr_t)pgcstack, pgcstack ? pgcstack[4] : 0};
}

static size_t slot_of(uint64_t pgcstack) {
    return pgcstack / SMALLEST_TASK % TASK_SLOTS;
}

uint16_t lc_julia_task_origin(void) {
    uint64_t pgcstack = lc_julia_pgcstack();
    const _Atomic uint64_t *slot = pgcstack ? slot_if_mapped(slot_of(pgcstack)) : NULL;
    uint64_t entry = slot ? *slot : 0;
    return entry % (UINT64_C(1) << ADDRESS_BITS) == pgcstack ? (uint16_t)(entry >> ADDRESS_BITS) : 0;
}

/* Each `@spawn` makes closures of a type of its own. An object's type is the word before it, less the collector's bits.
 */
static uint16_t origin_of_spawn(const uint64_t *function) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return 0;
    uint16_t origin = lc_origin_here(thread, function ? function[-1] >> GC_BITS : 0);
    lc_thread_leave(thread);
    return origin;
}

static void *hooked_new_task(void *function, void *completion, size_t stack_size) {
    void *task = ((void *(*)(void *, void *, size_t))new_task.function)(function, completion, stack_size);
    uint64_t own = lc_julia_pgcstack();
    if (!own || !current_task.function) return task;
    /* It lies at the same place in every task. */
    uint64_t pgcstack = (uintptr_t)task + (own - (uintptr_t)((void *(*)(void))current_task.function)());
    _Atomic uint64_t *slot = slot_mapped(slot_of(pgcstack));
    if (slot)
        atomic_store_explicit(slot, (uint64_t)origin_of_spawn(function) << ADDRESS_BITS | pgcstack,
                              memory_order_relaxed);
    return task;
}

bool lc_julia_task_is_over(void) {
    int offset = current_task.function ? lc_field_offset(LC_TASK_STATE) : -1;
    return offset >= 0 && ((const uint8_t *(*)(void))current_task.function)()[offset] != RUNNABLE;
}

static void before_collection(int full) {
    (void)full;
    lc_set_pool_origin(LC_ORIGIN_GC, (lc_dispatch_call){0});
}

static void watch_collections(void) {
    ((void (*)(void (*)(int), int))set_gc_callback.function)(before_collection, 1);
}

const lc_hook lc_julia_task_hooks[] = {
    {.name = "jl_tls_offset", .original = &tls_offset},
    {.name = "ijl_get_current_task", .original = &current_task},
    {.name = "ijl_gc_set_cb_pre_gc", .original = &set_gc_callback, .on_found = watch_collections},
    {.name = "ijl_new_task",
     .replacement = (lc_any_function *)hooked_new_task,
     .original = &new_task,
     .at_entry = true},
    {0},
};
