#include "runtimes/julia/agent/frames.h"

#include <string.h>

#include "agent/sample/stack.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "os/clock.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/zones.h"
#include "runtimes/julia/place_kinds.h"

/* jl_gcframe_t. The low bits of `roots` say what kind it is. */
typedef struct gc_frame {
    uint64_t roots;
    const struct gc_frame *previous;
} gc_frame;

enum { KIND_BITS = 3, INTERPRETER_KIND = 2, MOST_GC_FRAMES_IN_A_CALL = 16 };

typedef struct {
    uint64_t file;
    uint32_t line;
} position;

/* What a hook is doing, as a GC frame with no roots. Julia keeps one chain of these for each task, and cuts it back
   when an exception is thrown, so a mark is always in the right stack and is never left behind. */
typedef struct {
    gc_frame link;
    const void *signature;
    lc_place place;
    bool is_eval;
    position before; /* Julia's current statement when the call began */
} mark;

static lc_original current_file, current_line, eval, lower, compile, compile_code, infer;

static position current_statement(void) {
    if (!current_file.variable || !current_line.variable) return (position){0};
    return (position){*(const uint64_t *)current_file.variable, *(const uint32_t *)current_line.variable};
}

/* Versions of Julia differ in how many arguments these functions take. All are passed in registers. */
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f
#define ARGUMENTS a, b, c, d, e, f

static void *call_marked(PARAMETERS, const lc_original *original, const lc_place *place) {
    void *(*function)(PARAMETERS) = (void *(*)(PARAMETERS))original->function;
    const gc_frame **head = lc_pointer_to(lc_julia_pgcstack());
    if (!head) return function(ARGUMENTS);
    mark own = {{0, *head}, lc_julia_frame_hooks, *place, original == &eval, current_statement()};
    atomic_signal_fence(memory_order_release);
    *head = &own.link;
    void *result = function(ARGUMENTS);
    *head = own.link.previous;
    return result;
}

/* Whether the program may have read the file anew: it comes from another, or has gone back to an earlier line. The name
   is a symbol's, so its address tells it from others. A loop of @eval also goes back, and is announced seldom. */
static bool may_begin_file(const char *file, int64_t line) {
    static const char *_Atomic last_file;
    static _Atomic int64_t last_line, last_time;
    bool is_other = atomic_exchange(&last_file, file) != file, goes_back = atomic_exchange(&last_line, line) >= line;
    if (!is_other && (!goes_back || lc_now() - last_time < 10 * LC_MILLISECOND)) return false;
    last_time = lc_now();
    return true;
}

static void announce_evaluation(const char *file, int64_t line) {
    if (!file || !may_begin_file(file, line) || file[0] != '/') return;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    size_t size = strlen(file) + 1;
    lc_wire_evaluated *record =
        size <= PATH_MAX ? lc_channel_reserve(LC_WIRE_EVALUATED, sizeof *record + size, thread->tid) : NULL;
    if (record) {
        record->time = lc_clock_read(CLOCK_REALTIME);
        memcpy(record->path, file, size);
        lc_channel_send(record);
    }
    lc_thread_leave(thread);
}

/* (module, expression) */
static void *hooked_eval(PARAMETERS) {
    lc_place place = {.owner = (uintptr_t)a, .kind = LC_PLACE_TOP_LEVEL};
    if (lc_julia_is_known()) lc_read_first_position(b, &place);
    announce_evaluation(lc_pointer_to(place.file), place.line);
    return call_marked(ARGUMENTS, &eval, &place);
}

/* (expression, module, file, line) */
static void *hooked_lower(PARAMETERS) {
    lc_place place = {
        .owner = (uintptr_t)b, .file = (uintptr_t)c, .kind = LC_PLACE_TOP_LEVEL, .line = (uint32_t)(uintptr_t)d};
    lc_zone zone = lc_julia_begin_lowering(b, c, (int)place.line);
    void *code = call_marked(ARGUMENTS, &lower, &place);
    lc_zone_end(zone);
    return code;
}

static void *hooked_compile(PARAMETERS) {
    lc_place place = lc_compilation_of(a);
    return call_marked(ARGUMENTS, &compile, &place);
}

/* (code instance), whose first field is the method instance. From 1.12 on, top-level code gets here by another way. */
static void *hooked_compile_code(PARAMETERS) {
    lc_place place = lc_compilation_of(*(const uint64_t *const *)a);
    return call_marked(ARGUMENTS, &compile_code, &place);
}

static void *hooked_infer(PARAMETERS) {
    lc_place place = lc_compilation_of(a);
    lc_zone zone = lc_julia_begin_inference(a);
    void *code = call_marked(ARGUMENTS, &infer, &place);
    lc_zone_end(zone);
    return code;
}

const lc_hook lc_julia_frame_hooks[] = {
    {.name = "jl_filename", .original = &current_file},
    {.name = "jl_lineno", .original = &current_line},
    LC_HOOK_AT_ENTRY("ijl_toplevel_eval_in", eval),
    LC_HOOK_AT_ENTRY("ijl_expand_with_loc_warn", lower),
    LC_HOOK_AT_ENTRY("jl_compile_method_internal", compile),
    LC_HOOK_AT_ENTRY("jl_compile_codeinst_impl", compile_code),
    LC_HOOK_AT_ENTRY("jl_type_infer", infer),
    {0},
};

/* One pass outwards through a stack and its chain of GC frames together. */
typedef struct {
    lc_agent_thread *thread;
    lc_unwind_target *target;
    uint64_t *frames;
    uint32_t count, at;
    position statement; /* Julia's current one, as the next eval outwards last left it */
} pass;

static bool can_read(const pass *in, uint64_t address, size_t size) {
    lc_unwind_target *target = in->target;
    if (address >= target->stack.start && address < target->stack.end && size <= target->stack.end - address)
        return true;
    return target->reach(target, address) && target->reach(target, address + size - sizeof address);
}

/* Moves on to the call whose part of the stack holds an address. */
static bool find_call(pass *in, uint64_t address) {
    const uint64_t *starts = in->target->stack_pointers;
    while (in->at + 1 < in->count && !(starts[in->at] <= address && address < starts[in->at + 1])) in->at++;
    return in->at + 1 < in->count;
}

/* All tasks share Julia's record of the current statement, so it counts only while it is in this eval's own file. */
static lc_place place_of_eval(pass *in, const mark *found) {
    lc_place place = found->place;
    if (!lc_julia_is_known() || (place.file && place.file == in->statement.file)) {
        place.file = in->statement.file;
        place.line = in->statement.line;
    }
    in->statement = found->before;
    return place;
}

static void show_mark(pass *in, const mark *found) {
    if (found->signature != lc_julia_frame_hooks || !find_call(in, (uintptr_t)found)) return;
    uint64_t *frame = &in->frames[in->at];
    if (!in->at || !lc_is_agent_code(*frame)) return;
    lc_place place = found->is_eval ? place_of_eval(in, found) : found->place;
    bool is_compilation = place.kind == LC_PLACE_COMPILED;
    uint64_t address = is_compilation || place.file ? lc_place_address(in->thread, &place) : 0;
    if (!address) return;
    /* The method that is being compiled goes under the compiler's entry. */
    frame[0] = is_compilation ? frame[-1] : address;
    if (is_compilation) frame[-1] = address;
}

/* Once for each image, and only if it has cost a sample its line. */
static void note_unknown_version(const lc_agent_thread *thread) {
    static const char note[] = "Interpreted code, such as a top-level block, has only the line on which its statement "
                               "begins, because linecost does not know the interpreter of this version of Julia.";
    static _Atomic uint32_t noted_image;
    if (noted_image == thread->image) return;
    lc_wire_finding *record = lc_channel_reserve(LC_WIRE_FINDING, sizeof *record, thread->tid);
    if (!record) return;
    record->line = 0;
    record->kind[0] = record->file[0] = '\0';
    memcpy(record->message, note, sizeof note);
    lc_channel_send(record);
    noted_image = thread->image;
}

static void show_interpreted(pass *in, uint64_t link) {
    if (!lc_julia_is_known()) note_unknown_version(in->thread);
    if (!lc_julia_is_known() || !can_read(in, link - LC_INTERPRETER_STATE_BYTES, LC_INTERPRETER_STATE_BYTES)) return;
    /* The word before the link is set once the state is complete. */
    if (!((const uint64_t *)lc_pointer_to(link))[-1] || !find_call(in, link)) return;
    uint64_t address = lc_interpreted_place(in->thread, link);
    if (address) in->frames[in->at] = address;
}

void lc_julia_mark_frames(lc_agent_thread *thread, lc_unwind_target *target, uint64_t *frames, uint32_t count) {
    pass in = {thread, target, frames, count, .statement = current_statement()};
    thread->own.julia_walks++;
    const gc_frame *link = *(const gc_frame *const *)lc_pointer_to(lc_julia_pgcstack());
    for (uint32_t left = count * MOST_GC_FRAMES_IN_A_CALL; link && left; left--, link = link->previous) {
        uint64_t address = (uintptr_t)link;
        if (address % sizeof address || !can_read(&in, address, sizeof *link)) return;
        if ((link->roots & KIND_BITS) == INTERPRETER_KIND)
            show_interpreted(&in, address);
        else if (!link->roots && can_read(&in, address, sizeof(mark)))
            show_mark(&in, (const mark *)link);
    }
}
