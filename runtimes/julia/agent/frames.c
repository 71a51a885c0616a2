#include "runtimes/julia/agent/frames.h"

#include <errno.h>
#include <string.h>

#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/julia/agent/codegen.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/markers.h"
#include "runtimes/julia/agent/tasks.h"
#include "runtimes/julia/agent/zones.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/julia/walk/frames.h"

static lc_original current_file, current_line, eval, lower, compile, compile_code, infer;

static lc_julia_position current_statement(void) {
    if (!current_file.variable || !current_line.variable) return (lc_julia_position){0};
    return (lc_julia_position){*(const uint64_t *)current_file.variable, *(const uint32_t *)current_line.variable};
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
static void *hooked_eval(LC_PARAMETERS) {
    int saved = errno;
    lc_julia_marker marker = {
        .place = {.owner = (uintptr_t)a,
                  .kind = lc_expressions_are_readable() ? LC_PLACE_TOP_LEVEL : LC_PLACE_WHOLE_STATEMENT},
        .is_eval = true,
        .before = current_statement()};
    lc_read_first_position((uintptr_t)b, &marker.place);
    announce_evaluation(lc_pointer_to(marker.place.file), marker.place.line);
    errno = saved;
    return lc_call_with_marker(LC_ARGUMENTS, &eval, &marker);
}

/* (expression, module, file, line) */
static void *hooked_lower(LC_PARAMETERS) {
    uint32_t line = (uint32_t)(uintptr_t)d;
    lc_julia_marker marker = {
        .place = {.owner = (uintptr_t)b, .file = (uintptr_t)c, .kind = LC_PLACE_TOP_LEVEL, .line = line}};
    lc_zone zone = lc_julia_begin_lowering(b, c, (int)line);
    void *code = lc_call_with_marker(LC_ARGUMENTS, &lower, &marker);
    lc_zone_end(zone);
    return code;
}

static void *hooked_compile(LC_PARAMETERS) {
    lc_julia_marker marker = {.place = lc_compilation_of(a)};
    return lc_call_with_marker(LC_ARGUMENTS, &compile, &marker);
}

/* (code instance), whose first field is the method instance. From 1.12 on, top-level code gets here by another way. */
static void *hooked_compile_code(LC_PARAMETERS) {
    lc_julia_marker marker = {.place = lc_compilation_of(*(const uint64_t *const *)a)};
    return lc_call_with_marker(LC_ARGUMENTS, &compile_code, &marker);
}

static void *hooked_infer(LC_PARAMETERS) {
    lc_julia_marker marker = {.place = lc_compilation_of(a)};
    lc_zone zone = lc_julia_begin_inference(&marker.place);
    void *code = lc_call_with_marker(LC_ARGUMENTS, &infer, &marker);
    lc_zone_end(zone);
    return code;
}

const lc_hook lc_julia_frame_hooks[] = {
    {.name = "jl_filename", .original = &current_file},
    {.name = "jl_lineno", .original = &current_line},
    LC_HOOK_AT_ENTRY("ijl_toplevel_eval_in", eval),
    LC_HOOK_AT_ENTRY("ijl_expand_with_loc_warn", lower),
    LC_HOOK_AT_ENTRY("ijl_lower", lower), /* its successor, from 1.13 on */
    LC_HOOK_AT_ENTRY("jl_compile_method_internal", compile),
    LC_HOOK_AT_ENTRY("jl_compile_codeinst_impl", compile_code),
    LC_HOOK_AT_ENTRY("jl_type_infer", infer),
    {0},
};

typedef struct {
    lc_julia_walk walk;
    lc_agent_thread *thread;
    lc_interpreted_cache cache;
} thread_walk;

lc_thread_data lc_julia_thread_data = {.size = sizeof(thread_walk)};

static uint64_t locate_interpreted(lc_julia_walk *walk, lc_interleaving *in, uint32_t at, uint64_t gc_frame) {
    (void)at;
    thread_walk *own = (thread_walk *)walk;
    uint64_t place;
    walk->line_is_unread |= !lc_find_interpreted_place(own->thread, in, &own->cache, gc_frame, &place);
    return place;
}

void *lc_julia_walk_state(lc_agent_thread *thread) {
    const uint64_t *head = lc_pointer_to(lc_julia_pgcstack());
    if (!head) return NULL;
    thread_walk *own = lc_thread_data_of(thread, &lc_julia_thread_data);
    own->walk = (lc_julia_walk){locate_interpreted, .marker_signature = lc_julia_frame_hooks, .first_gc_frame = *head,
                                .unlinked_marker = lc_julia_llvm_marker(), .statement = current_statement()};
    own->thread = thread;
    own->cache.walks++;
    return &own->walk;
}
