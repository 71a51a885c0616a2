#include "runtimes/julia/agent/frames.h"

#include <string.h>

#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/zones.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/julia/walk/frames.h"

static lc_original current_file, current_line, eval, lower, compile, compile_code, infer;

static lc_julia_position current_statement(void) {
    if (!current_file.variable || !current_line.variable) return (lc_julia_position){0};
    return (lc_julia_position){*(const uint64_t *)current_file.variable, *(const uint32_t *)current_line.variable};
}

/* Versions of Julia differ in how many arguments these functions take. All are passed in registers. */
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f
#define ARGUMENTS a, b, c, d, e, f

static void *call_with_marker(PARAMETERS, const lc_original *original, const lc_place *place) {
    void *(*function)(PARAMETERS) = (void *(*)(PARAMETERS))original->function;
    uint64_t *head = lc_pointer_to(lc_julia_pgcstack());
    if (!head) return function(ARGUMENTS);
    lc_julia_marker own = {{0, *head}, lc_julia_frame_hooks, *place, original == &eval, current_statement()};
    atomic_signal_fence(memory_order_release);
    *head = (uintptr_t)&own.link;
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
    return call_with_marker(ARGUMENTS, &eval, &place);
}

/* (expression, module, file, line) */
static void *hooked_lower(PARAMETERS) {
    lc_place place = {
        .owner = (uintptr_t)b, .file = (uintptr_t)c, .kind = LC_PLACE_TOP_LEVEL, .line = (uint32_t)(uintptr_t)d};
    lc_zone zone = lc_julia_begin_lowering(b, c, (int)place.line);
    void *code = call_with_marker(ARGUMENTS, &lower, &place);
    lc_zone_end(zone);
    return code;
}

static void *hooked_compile(PARAMETERS) {
    lc_place place = lc_compilation_of(a);
    return call_with_marker(ARGUMENTS, &compile, &place);
}

/* (code instance), whose first field is the method instance. From 1.12 on, top-level code gets here by another way. */
static void *hooked_compile_code(PARAMETERS) {
    lc_place place = lc_compilation_of(*(const uint64_t *const *)a);
    return call_with_marker(ARGUMENTS, &compile_code, &place);
}

static void *hooked_infer(PARAMETERS) {
    lc_place place = lc_compilation_of(a);
    lc_zone zone = lc_julia_begin_inference(a);
    void *code = call_with_marker(ARGUMENTS, &infer, &place);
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

typedef struct {
    lc_julia_walk walk;
    lc_agent_thread *thread;
    lc_interpreted_cache cache;
} thread_walk;

lc_thread_data lc_julia_thread_data = {.size = sizeof(thread_walk)};

static uint64_t locate_interpreted(lc_julia_walk *walk, lc_interleaving *in, uint32_t at, uint64_t gc_frame) {
    (void)at;
    thread_walk *own = (thread_walk *)walk;
    uint64_t state[LC_INTERPRETER_STATE_BYTES / sizeof(uint64_t)];
    if (!lc_julia_is_known()) note_unknown_version(own->thread);
    if (!lc_julia_is_known() || !in->read(in, gc_frame - sizeof state, state, sizeof state)) return 0;
    /* The word before the GC frame is set once the state is complete. */
    return state[LC_COUNT_OF(state) - 1] ? lc_interpreted_place(own->thread, &own->cache, gc_frame) : 0;
}

void *lc_julia_walk_state(lc_agent_thread *thread) {
    const uint64_t *head = lc_pointer_to(lc_julia_pgcstack());
    if (!head) return NULL;
    thread_walk *own = lc_thread_data_of(thread, &lc_julia_thread_data);
    own->walk =
        (lc_julia_walk){locate_interpreted, lc_julia_frame_hooks, *head, current_statement(), lc_julia_is_known()};
    own->thread = thread;
    own->cache.walks++;
    return &own->walk;
}
