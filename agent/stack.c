#include "agent/stack.h"

#include <pthread.h>

#include "agent/code.h"
#include "agent/probe.h"
#include "base/memory.h"

/* Where the main thread's stack began. */
extern void *__libc_stack_end;

/* A frame larger than this starts a new window. Thread-local variables lie between a thread's root and its top. */
enum { RED_ZONE = 256, LARGEST_STEP = 16 * LC_PAGE, LARGEST_GAP_TO_TOP = 64 * LC_PAGE };

typedef struct {
    lc_unwind_target target;
    lc_code_search search;
} walk;

/* A coroutine's stack may be freed at any time, so its pages are checked on every walk. A thread's own stack lasts as
   long as the thread: any run of readable pages that ends in it is remembered, and is never checked again. */
static bool reach(lc_unwind_target *target, uint64_t address) {
    lc_agent_thread *thread = ((walk *)target)->search.thread;
    uint64_t start = target->stack.start, end = target->stack.end, needed = address + sizeof(uint64_t);
    if (needed < address) return false;
    bool continues = address >= start && needed - end <= LARGEST_STEP;
    if (!continues) start = end = lc_page_of(address);
    while (end < needed) {
        if (end >= thread->own.stack_start && end < thread->own.stack_end) {
            start = thread->own.stack_start = LC_MIN(start, thread->own.stack_start);
            end = thread->own.stack_end;
        } else if (lc_is_readable(end, LC_PAGE)) {
            end += LC_PAGE;
        } else {
            return false;
        }
    }
    target->stack = lc_own_window(start, end);
    return true;
}

static bool find_code(lc_unwind_target *target, uint64_t address, lc_unwind_code *code) {
    return lc_code_find(&((walk *)target)->search, address, code);
}

/* Takes the window that held a root for the thread's own stack if it runs up to the top of that: the main thread's
   arguments, or another's descriptor. */
static void learn_own_stack(lc_agent_thread *thread, lc_window window) {
    uint64_t tops[] = {(uintptr_t)__libc_stack_end, (uintptr_t)pthread_self()};
    for (size_t i = 0; i < LC_COUNT_OF(tops); i++) {
        if (tops[i] < window.start || tops[i] > window.end + LARGEST_GAP_TO_TOP) continue;
        if (tops[i] >= window.end && !lc_is_readable(window.end, tops[i] + 1 - window.end)) continue;
        thread->own.stack_start = window.start;
        thread->own.stack_end = lc_page_of(tops[i]) + LC_PAGE;
        return;
    }
}

lc_unwind_result lc_stack_walk(lc_agent_thread *thread, const lc_registers *registers, uint64_t *frames) {
    walk state = {.target = {.cache = lc_code_rules(), .reach = reach, .find_code = find_code},
                  .search.thread = thread};
    /* An epilogue's rules still point at the registers that it has popped, just below the stack pointer. */
    uint64_t top = registers->value[LC_RSP];
    if (!reach(&state.target, top - RED_ZONE) || state.target.stack.end <= top) reach(&state.target, top);
    lc_unwind_result result = lc_unwind(&state.target, registers, frames, LC_MAX_FRAMES);
    if (result.complete && !thread->own.stack_end) learn_own_stack(thread, state.target.stack);
    return result;
}
