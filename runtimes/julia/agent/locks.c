#include "runtimes/julia/agent/locks.h"

#include <errno.h>
#include <string.h>

#include "agent/locks/notes.h"
#include "agent/support/own_memory.h"
#include "base/memory.h"
#include "runtimes/julia/agent/objects.h"
#include "runtimes/julia/agent/tasks.h"

/* In words: a ReentrantLock's owner and its list of waiters; and a task's thread state, from its pgcstack. */
enum { OWNER = 0, WAITERS = 2, THREAD_STATE = 2 };
enum { WORD = 8, GC_BITS = 15, OBJECT_ALIGNMENT = 16, SCANNED_BYTES = 2048, ORIGINS = 1 << 16 };

static lc_original get_inhibited, nothing;
static uint64_t depth_offset; /* in a thread's state; or 0 */

/* Julia never unmaps the pages of small objects, so these stay readable after they have been freed. */
static _Atomic uint64_t contended[LC_CONTENDED_LOCKS];
static _Atomic uint32_t contended_count;
static _Atomic uint8_t waits_for_no_lock[ORIGINS / CHAR_BIT];

static uint64_t word_at(uint64_t address, int index) {
    return ((const volatile uint64_t *)lc_pointer_to(address))[index];
}

/* Julia's getter is shown a thread state in which each number is its own index. */
static void find_depth_offset(void) {
    enum { NUMBERED = 1024, ROOM = 1 << 18 };
    int32_t *numbers = lc_map_zeroed(ROOM);
    if (!numbers) return;
    for (int32_t i = 0; i < NUMBERED; i++) numbers[i] = i;
    depth_offset = (uint64_t)((int (*)(void *))get_inhibited.function)(numbers) * sizeof *numbers;
    lc_unmap(numbers, ROOM);
}

void lc_julia_describe_locks(lc_agent_thread *thread) {
    lc_task_locks *where = &lc_note_of(thread)->task_locks;
    uint64_t pgcstack = where->depth || !depth_offset ? 0 : lc_julia_pgcstack();
    uint64_t task = pgcstack ? lc_julia_running_task() : 0, state = task ? word_at(pgcstack, THREAD_STATE) : 0;
    if (!state) return;
    *where = (lc_task_locks){0, lc_julia_pgcstack_variable(), pgcstack - task, (uintptr_t)contended};
    atomic_signal_fence(memory_order_release);
    where->depth = state + depth_offset;
}

/* An object's tag is its type, which starts with its TypeName, which starts with a symbol. */
static bool is_reentrant_lock(uint64_t object) {
    uint64_t at = word_at(object, -1) & ~(uint64_t)GC_BITS;
    for (int step = 0; step < 2; step++) at = at % WORD == 0 && lc_is_readable(at, WORD) ? word_at(at, 0) : 0;
    const char *name = lc_pointer_to(lc_symbol_text(at));
    return name && strcmp(name, "ReentrantLock") == 0;
}

/* The function that waits still needs the lock, so it is on the stack, or in a register that is saved here. */
static __attribute__((noinline)) uint64_t find_on_stack(uint64_t queue, uint64_t stack_end) {
    __builtin_unwind_init();
    volatile uint64_t deepest = 0;
    uint64_t start = (uintptr_t)&deepest, end = LC_MIN(start + SCANNED_BYTES, stack_end);
    for (uint64_t at = start; at < end; at += WORD) {
        uint64_t object = word_at(at, 0);
        if (object % OBJECT_ALIGNMENT == 0 && object - start >= SCANNED_BYTES && object >= LC_PAGE &&
            lc_is_readable(object - WORD, (WAITERS + 2) * (size_t)WORD) && word_at(object, WAITERS) == queue &&
            is_reentrant_lock(object))
            return object;
    }
    return 0;
}

uint64_t lc_julia_awaited_lock(uint16_t origin, uint64_t stack_end) {
    _Atomic uint8_t *verdicts = &waits_for_no_lock[origin / CHAR_BIT];
    uint8_t bit = (uint8_t)(1 << origin % CHAR_BIT);
    if (!origin || *verdicts & bit || !nothing.variable) return 0;
    int saved = errno, offset = lc_field_offset(LC_TASK_QUEUE);
    uint64_t task = offset < 0 ? 0 : lc_julia_running_task(), queue = task ? word_at(task + (uint64_t)offset, 0) : 0;
    if (!queue || queue == *(const uint64_t *)nothing.variable) return 0;
    for (size_t i = 0; i < LC_CONTENDED_LOCKS; i++) {
        uint64_t known = contended[i];
        if (known && word_at(known, WAITERS) == queue) return known;
    }
    uint64_t lock = find_on_stack(queue, stack_end);
    errno = saved;
    /* Another task that waits for it may have been quicker. */
    for (size_t i = 0; lock && i < LC_CONTENDED_LOCKS; i++)
        if (contended[i] == lock) return lock;
    if (lock) contended[contended_count++ % LC_CONTENDED_LOCKS] = lock;
    if (!lock && word_at(task + (uint64_t)offset, 0) == queue) *verdicts |= bit;
    return lock;
}

uint64_t lc_julia_holder_of(uint64_t lock) {
    return word_at(lock, OWNER) + (lc_julia_pgcstack() - lc_julia_running_task());
}

const lc_hook lc_julia_lock_hooks[] = {
    {.name = "jl_nothing", .original = &nothing},
    {.name = "jl_gc_get_finalizers_inhibited", .original = &get_inhibited, .on_found = find_depth_offset},
    {0},
};
