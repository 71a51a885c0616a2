#include "agent/sample/stack.h"

#include <pthread.h>
#include <string.h>

#include "agent/code/code.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "agent/x86_64/caller.h"
#include "base/memory.h"
#include "runtimes/julia/agent/frames.h"
#include "runtimes/julia/agent/tasks.h"

/* Where the main thread's stack began. */
extern void *__libc_stack_end;
/* The agent's own code, as the linker marks it. */
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));

/* A frame larger than this starts a new window. Thread-local variables lie between a thread's root and its top. */
enum { RED_ZONE = 256, LARGEST_STEP = 16 * LC_PAGE, LARGEST_GAP_TO_TOP = 64 * LC_PAGE };

typedef struct {
    lc_unwind_target target;
    lc_code_search search;
} walker;

/* A coroutine's stack may be freed at any time, so its pages are checked on every walk. A thread's own stack lasts as
   long as the thread: any run of readable pages that ends in it is remembered, and is never checked again. */
static bool reach(lc_unwind_target *target, uint64_t address) {
    lc_agent_thread *thread = ((walker *)target)->search.thread;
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
    return lc_code_find(&((walker *)target)->search, address, code);
}

/* Takes the window that held a root for the thread's own stack if it runs up to the top of that: the main thread's
   arguments, or another's descriptor. */
static void learn_own_stack(lc_agent_thread *thread, lc_memory_window window) {
    uint64_t tops[] = {(uintptr_t)__libc_stack_end, (uintptr_t)pthread_self()};
    for (size_t i = 0; i < LC_COUNT_OF(tops); i++) {
        if (tops[i] < window.start || tops[i] > window.end + LARGEST_GAP_TO_TOP) continue;
        if (tops[i] >= window.end && !lc_is_readable(window.end, tops[i] + 1 - window.end)) continue;
        thread->own.stack_start = window.start;
        thread->own.stack_end = lc_page_of(tops[i]) + LC_PAGE;
        return;
    }
}

bool lc_is_agent_code(uint64_t address) {
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

/* The time in a hook belongs to the program's call. */
static uint32_t drop_own_frames(uint64_t *frames, uint64_t *stack_pointers, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (lc_is_agent_code(frames[i])) continue;
        if (stack_pointers) stack_pointers[kept] = stack_pointers[i];
        frames[kept++] = frames[i];
    }
    return kept;
}

static void use_room(lc_agent_thread *thread, uint64_t *room, uint32_t frames) {
    thread->stacks[0] = room;
    thread->stacks[1] = room + frames;
    thread->stack_pointers = room + 2 * (size_t)frames;
    thread->most_frames = frames;
}

/* It keeps the stack that the recorder last got. Where memory cannot be had, deep stacks are cut short. */
static __attribute__((noinline)) bool make_room_for_more_frames(lc_agent_thread *thread) {
    enum { GROWTH = 4, BYTES_FOR_A_FRAME = sizeof thread->usual_room / LC_USUAL_FRAMES };
    uint32_t before = thread->most_frames, frames = LC_MIN(GROWTH * before, (uint32_t)LC_MAX_FRAMES);
    uint64_t *room = frames > before ? lc_map_zeroed((size_t)frames * BYTES_FOR_A_FRAME) : NULL;
    if (!room) return false;
    uint64_t *old = thread->stacks[0], *previous = thread->stacks[thread->own.previous];
    use_room(thread, room, frames);
    memcpy(thread->stacks[thread->own.previous], previous, thread->own.previous_count * sizeof *previous);
    if (old != thread->usual_room) lc_unmap(old, (size_t)before * BYTES_FOR_A_FRAME);
    return true;
}

lc_stack_trace lc_stack_walk(lc_agent_thread *thread, const void *context) {
    lc_registers registers;
    registers.flags = 0;
    if (context)
        lc_registers_from_signal(&registers, context);
    else
        lc_registers_of_caller(&registers);
    if (!thread->most_frames) use_room(thread, thread->usual_room, LC_USUAL_FRAMES);
    walker state = {.target = {.cache = lc_code_rules(), .reach = reach, .find_code = find_code},
                    .search.thread = thread};
    if (context) state.target.recent = &thread->recent_rules;
    bool is_julia = lc_julia_pgcstack();
    /* An epilogue's rules still point at the registers that it has popped, just below the stack pointer. */
    uint64_t top = registers.value[LC_RSP];
    if (!reach(&state.target, top - RED_ZONE) || state.target.stack.end <= top) reach(&state.target, top);
    uint64_t *frames;
    lc_unwind_result result;
    do {
        frames = thread->stacks[!thread->own.previous];
        if (is_julia || !context) state.target.stack_pointers = thread->stack_pointers;
        result = lc_unwind(&state.target, &registers, frames, thread->most_frames);
    } while (!result.complete && result.count == thread->most_frames && make_room_for_more_frames(thread));
    if (result.complete && !thread->own.stack_end) learn_own_stack(thread, state.target.stack);
    if (is_julia) lc_julia_mark_frames(thread, &state.target, frames, result.count);
    uint32_t count = drop_own_frames(frames, state.target.stack_pointers, result.count);
    return (lc_stack_trace){frames, count, result.complete, lc_leaf_flags(&registers, frames, count)};
}
