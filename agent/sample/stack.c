#include "agent/sample/stack.h"

#include <pthread.h>
#include <string.h>

#include "agent/code/code.h"
#include "agent/features.h"
#include "agent/sample/places.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "arch/arch.h"
#include "base/memory.h"
#include "runtimes/walk.h"
#include "unwind/memory.h"

#include LC_ARCH_HEADER(own_registers.h)

/* Where the main thread's stack began. */
extern void *__libc_stack_end;
/* The agent's own code, as the linker marks it. */
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));

/* A frame larger than this starts a new window. Thread-local variables lie between a thread's root and its top. */
enum { RED_ZONE = 2 * LC_RED_ZONE_BYTES, LARGEST_STEP = 16 * LC_PAGE, LARGEST_GAP_TO_TOP = 64 * LC_PAGE };

typedef struct {
    lc_unwind_target target;
    lc_code_search search;
    lc_agent_thread *thread;
} walker;

typedef struct {
    lc_interleaving interleaving;
    walker *from;
} interleaver;

/* A coroutine's stack may be freed at any time, so its pages are checked on every walk. A thread's own stack lasts as
   long as the thread: any run of readable pages that ends in it is remembered, and is never checked again. */
static bool reach(lc_unwind_target *target, uint64_t address) {
    lc_agent_thread *thread = ((walker *)target)->thread;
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

static bool read_memory(lc_interleaving *in, uint64_t address, void *bytes, size_t size) {
    lc_unwind_target *target = &((interleaver *)in)->from->target;
    if (!lc_window_holds(&target->stack, address, size)) {
        if (address + size < address) return false;
        for (uint64_t at = address; at < address + size; at = lc_page_of(at) + LC_PAGE)
            if (!reach(target, at & -sizeof at)) return false;
    }
    memcpy(bytes, lc_pointer_to(address), size);
    return true;
}

static uint64_t announce_place(lc_interleaving *in, lc_runtime_id runtime, const lc_place *place) {
    return lc_place_address(((interleaver *)in)->from->thread, runtime, place);
}

#define ASK_FOR_STATE(name) any |= (states[LC_RUNTIME_##name] = lc_##name##_walk_state(thread)) != NULL;

/* Returns whether any runtime is running on the thread. */
static bool find_runtime_states(lc_agent_thread *thread, void *states[LC_RUNTIME_COUNT]) {
    bool any = false;
    LC_EACH_RUNTIME_WALK(ASK_FOR_STATE)
    return any;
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
                    .search.thread = lc_code_thread_of(thread),
                    .thread = thread};
    if (context) state.target.recent = &thread->recent_rules;
    interleaver merger = {{.agent_start = (uintptr_t)__ehdr_start,
                           .agent_size = (uintptr_t)__etext - (uintptr_t)__ehdr_start,
                           .read = read_memory,
                           .announce = announce_place},
                          &state};
    lc_interleaving *in = &merger.interleaving;
    bool has_runtime = find_runtime_states(thread, in->states);
    /* An epilogue's rules still point at the registers that it has popped, just below the stack pointer. */
    uint64_t top = registers.value[LC_SP];
    if (!reach(&state.target, top - RED_ZONE) || state.target.stack.end <= top) reach(&state.target, top);
    lc_unwind_result result;
    do {
        do {
            in->frames = thread->stacks[!thread->own.previous];
            if (has_runtime || !context) in->stack_pointers = state.target.stack_pointers = thread->stack_pointers;
            result = lc_unwind(&state.target, &registers, in->frames, thread->most_frames);
        } while (!result.complete && result.count == thread->most_frames && make_room_for_more_frames(thread));
        if (result.complete && !thread->own.stack_end) learn_own_stack(thread, state.target.stack);
        in->count = result.count;
        in->capacity = thread->most_frames;
        in->is_cut = false;
        lc_interleave(in);
    } while (in->is_cut && make_room_for_more_frames(thread));
    return (lc_stack_trace){
        in->frames,  in->count,        result.complete && !in->is_cut, lc_leaf_flags(&registers, in->frames, in->count),
        has_runtime, .registers = NULL};
}
