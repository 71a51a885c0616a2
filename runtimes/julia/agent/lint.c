#include "runtimes/julia/agent/lint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "agent/zones/lane.h"
#include "os/clock.h"
#include "runtimes/julia/agent/tasks.h"

/* What Julia passes to its exit hook when a signal ends it. It may then have stopped anywhere, holding any lock. */
enum { ENDED_BY_SIGNAL = 128 };
enum { LONGEST_WAIT_S = 120 };

static lc_original at_exit, eval_string, generating_output, base_module, symbol, get_global, get_field, call, box_int32,
    unbox_int8;

static uint32_t linted_image;
static char script[PATH_MAX], *hot_lines;

/* NULL if it threw. The code is evaluated in Main, so it must define nothing, and name only Base and Core. */
static void *evaluate(const char *code) {
    return ((void *(*)(const char *))eval_string.function)(code);
}

/* For use while samples are taken: evaluating anything would compile the parser, on the program's account. NULL if it
   threw. */
static void *call_in_base(const char *name, const int32_t *number) {
    void *base = *(void *const *)base_module.variable;
    void *key = ((void *(*)(const char *))symbol.function)(name);
    void *function = base ? ((void *(*)(void *, void *))get_global.function)(base, key) : NULL;
    if (!function) return NULL;
    void *argument = number ? ((void *(*)(int32_t))box_int32.function)(*number) : NULL;
    return ((void *(*)(void *, void **, uint32_t))call.function)(function, &argument, number != NULL);
}

static bool is_worker(void) {
    void *options = call_in_base("JLOptions", NULL);
    void *worker = options ? ((void *(*)(void *, const char *))get_field.function)(options, "worker") : NULL;
    return worker && ((int8_t(*)(void *))unbox_int8.function)(worker);
}

static void send_finding(const char *file, uint32_t line, const char *kind, const char *message) {
    lc_agent_lock();
    lc_wire_finding *record =
        lc_channel_image() ? lc_channel_reserve_patiently(LC_WIRE_FINDING, sizeof *record, syscall(SYS_gettid)) : NULL;
    if (record) {
        record->line = line;
        (void)snprintf(record->file, sizeof record->file, "%s", file);
        (void)snprintf(record->kind, sizeof record->kind, "%s", kind);
        (void)snprintf(record->message, sizeof record->message, "%s", message);
        lc_channel_send(record);
    }
    lc_agent_unlock();
}

static bool is_wanted(void) {
    const lc_session *session = lc_channel_session();
    return lc_channel_image() && lc_channel_image() != linted_image && lc_channel_is_own_process() &&
           session->lint.script[0] && lc_session_is_recording(session);
}

static bool can_call_julia(void) {
    return lc_julia_pgcstack() && eval_string.function && base_module.variable && symbol.function &&
           get_global.function && get_field.function && call.function && box_int32.function && unbox_int8.function &&
           generating_output.function && !((int (*)(void))generating_output.function)();
}

/* Another process's flush may make the recorder write the list again. */
static void copy_hot_lines(lc_session *session) {
    while (lc_session_recorder_lives(session)) {
        uint32_t version = atomic_load(&session->lint.version);
        memcpy(hot_lines, session->lint.hot_lines, LC_HOT_LINES_BYTES - 1);
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 && version == atomic_load(&session->lint.version)) return;
    }
    hot_lines[0] = '\0';
}

/* False if there is nothing to look at. Needs the lock. */
static bool end_measuring(void) {
    lc_session *session = lc_channel_session();
    linted_image = lc_channel_image();
    /* Stopped threads cannot announce a zone, so the lint's own would count as lost. */
    lc_zone_image = 0;
    lc_threads_stop_all();
    /* Zones travel apart from records, and the last of them must not be overtaken. */
    if (!lc_channel_flush(LONGEST_WAIT_S * LC_SECOND)) return false;
    lc_wire_head *record = lc_channel_reserve_patiently(LC_WIRE_MEASURED, sizeof *record, syscall(SYS_gettid));
    if (record) lc_channel_send(record);
    atomic_store(&session->lint.asked, true);
    if (!lc_channel_flush(LONGEST_WAIT_S * LC_SECOND)) return false;
    memcpy(script, session->lint.script, sizeof script - 1);
    if (!hot_lines && !(hot_lines = lc_map_zeroed(LC_HOT_LINES_BYTES))) return false;
    copy_hot_lines(session);
    return hot_lines[0];
}

static void run_script(void) {
    char code[512];
    (void)snprintf(code, sizeof code,
                   "Base.invokelatest(Base.include(Core.Module(), Base.unsafe_string(Core.Ptr{Core.UInt8}(%" PRIuPTR
                   "))), Base.unsafe_string(Core.Ptr{Core.UInt8}(%" PRIuPTR ")), Core.Ptr{Core.Nothing}(%" PRIuPTR "))",
                   (uintptr_t)script, (uintptr_t)hot_lines, (uintptr_t)send_finding);
    if (!evaluate(code))
        send_finding("", 0, "", "The lint was interrupted, or does not know this Julia, so findings are missing.");
}

void lc_julia_lint(void) {
    if (!can_call_julia()) return;
    int64_t start = lc_now(), cpu_start = lc_clock_read(CLOCK_PROCESS_CPUTIME_ID);
    lc_agent_lock();
    bool wanted = is_wanted(), has_lines = wanted && end_measuring();
    lc_agent_unlock();
    if (has_lines) run_script();
    lc_agent_lock();
    lc_session *session = lc_channel_session();
    if (wanted && session) {
        atomic_store(&session->lint.duration, lc_now() - start);
        atomic_fetch_add(&session->lint.cpu_time, lc_clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    }
    lc_agent_unlock();
}

/* The program's own exit hooks belong to the measured time, so they run first; Julia runs each only once. A worker is
   spared, because its master gives it only moments to end. */
static void lint_at_exit(int status) {
    /* A fatal error may have come while this thread held the lock. */
    if (status == ENDED_BY_SIGNAL || !can_call_julia() || !lc_agent_try_lock()) return;
    bool wanted = is_wanted();
    lc_agent_unlock();
    if (!wanted || is_worker()) return;
    call_in_base("_atexit", &status);
    lc_julia_lint();
}

static void hooked_at_exit(int status) {
    lint_at_exit(status);
    ((void (*)(int))at_exit.function)(status);
}

const lc_hook lc_julia_lint_hooks[] = {
    {.name = "ijl_eval_string", .original = &eval_string},
    {.name = "ijl_generating_output", .original = &generating_output},
    {.name = "jl_base_module", .original = &base_module},
    {.name = "ijl_symbol", .original = &symbol},
    {.name = "ijl_get_global", .original = &get_global},
    {.name = "ijl_get_field", .original = &get_field},
    {.name = "ijl_call", .original = &call},
    {.name = "ijl_box_int32", .original = &box_int32},
    {.name = "ijl_unbox_int8", .original = &unbox_int8},
    {.name = "ijl_atexit_hook",
     .replacement = (lc_any_function *)hooked_at_exit,
     .original = &at_exit,
     .at_entry = true},
    {0},
};
