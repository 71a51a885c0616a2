#include "runtimes/julia/agent/lint.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/api.h"
#include "agent/features.h"
#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "agent/zones/lane.h"
#include "os/clock.h"
#include "runtimes/julia/agent/tasks.h"

/* What Julia passes to its exit hook when a signal ends it. It may then have stopped anywhere, holding any lock. */
enum { ENDED_BY_SIGNAL = 128 };
/* Seconds: for the recorder, when inference was asked for and when it was not; and for inference that was not. */
enum { LONGEST_WAIT_S = 120, WAIT_FOR_ANSWER_S = 10, TIME_LIMIT_S = 5 };
/* That limit is on CPU time, of which a worker on a busy machine gets little. */
enum { WAIT_FOR_WORKERS_S = 60 };

static lc_original at_exit, eval_string, generating_output, base_module, symbol, get_global, get_field, call, box_int32,
    unbox_int8;

static uint32_t linted_image;
static char script[PATH_MAX], *hot_lines;
static uint32_t due[LC_MOST_DUE];
static bool always;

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

/* Another process's flush may make the recorder write the lists again. */
static void copy_answer(lc_session *session) {
    while (lc_session_recorder_lives(session)) {
        uint32_t version = atomic_load(&session->lint.version);
        memcpy(due, session->lint.due, sizeof due);
        if (hot_lines) memcpy(hot_lines, session->lint.hot_lines, LC_HOT_LINES_BYTES - 1);
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 && version == atomic_load(&session->lint.version)) return;
    }
    due[0] = 0;
    if (hot_lines) hot_lines[0] = '\0';
}

/* Needs the lock, as do the next three. */
static bool ask_recorder(void) {
    lc_session *session = lc_channel_session();
    atomic_store(&session->lint.question, true);
    if (!lc_channel_flush((session->lint.always ? LONGEST_WAIT_S : WAIT_FOR_ANSWER_S) * LC_SECOND)) return false;
    copy_answer(session);
    return true;
}

typedef struct {
    bool here, elsewhere;
} duty;

static duty find_duty(void) {
    duty found = {false, false};
    if (!is_wanted() || !ask_recorder()) return found;
    always = lc_channel_session()->lint.always;
    memcpy(script, lc_channel_session()->lint.script, sizeof script - 1);
    for (size_t i = 0; i < LC_MOST_DUE && due[i]; i++)
        *(due[i] == (uint32_t)getpid() ? &found.here : &found.elsewhere) = true;
    found.here |= always;
    return found;
}

/* False if there is nothing to look at. */
static bool end_measuring(void) {
    if (!is_wanted()) return false;
    linted_image = lc_channel_image();
    lc_notify_features(LC_ON_FLUSH);
    /* Stopped threads cannot announce a zone, so the lint's own would count as lost. */
    lc_zone_image = 0;
    lc_threads_stop_all();
    /* Zones travel apart from records, and the last of them must not be overtaken. */
    if (!lc_channel_flush(LONGEST_WAIT_S * LC_SECOND)) return false;
    lc_wire_head *record = lc_channel_reserve_patiently(LC_WIRE_MEASURED, sizeof *record, syscall(SYS_gettid));
    if (record) lc_channel_send(record);
    atomic_store(&lc_channel_session()->lint.has_run, true);
    if (!hot_lines && !(hot_lines = lc_map_zeroed(LC_HOT_LINES_BYTES))) return false;
    return ask_recorder() && hot_lines[0];
}

/* Changes one place in the list of workers that run the lint as they exit. False if none held `from`. */
static bool replace_leaving(uint32_t from, uint32_t to) {
    lc_session *session = lc_channel_session();
    for (size_t i = 0; session && i < LC_MOST_LEAVING; i++)
        if (atomic_compare_exchange_strong(&session->lint.leaving[i], &(uint32_t){from}, to)) return true;
    return false;
}

/* The recording may end with this process, before their findings have come. */
static void wait_for_leaving_workers(void) {
    int64_t deadline = lc_now() + WAIT_FOR_WORKERS_S * LC_SECOND;
    lc_agent_lock();
    lc_session *session = lc_channel_session();
    for (size_t i = 0; session && i < LC_MOST_LEAVING; i++)
        for (uint32_t pid; (pid = session->lint.leaving[i]) && lc_now() < deadline && kill((pid_t)pid, 0) == 0;)
            lc_wait_for_change(&session->lint.leaving[i], pid, 20 * LC_MILLISECOND);
    lc_agent_unlock();
}

#define STRING_AT "Base.unsafe_string(Core.Ptr{Core.UInt8}(%" PRIuPTR "))"

static void run_script(void) {
    char code[512];
    (void)snprintf(code, sizeof code,
                   "Base.invokelatest(Base.include(Core.Module(), " STRING_AT "), " STRING_AT
                   ", Core.Ptr{Core.Nothing}(%" PRIuPTR "), %d)",
                   (uintptr_t)script, (uintptr_t)hot_lines, (uintptr_t)send_finding, always ? 0 : TIME_LIMIT_S);
    if (!evaluate(code))
        send_finding("", 0, "",
                     "Inference was interrupted, or the lint does not know this Julia, so findings are missing.");
}

/* `arguments` is empty, or starts with a comma. A failure costs only the workers' findings. */
static void call_for_workers(const char *function, const char *arguments) {
    static char code[512 + 12 * LC_MOST_DUE];
    (void)snprintf(code, sizeof code,
                   "Base.invokelatest(Base.invokelatest(Core.getglobal, Base.include(Core.Module(), Base.joinpath("
                   "Base.dirname(" STRING_AT "), \"lint\", \"workers.jl\")), :%s)%s)",
                   (uintptr_t)script, function, arguments);
    evaluate(code);
}

static void ask_workers(void) {
    static char arguments[32 + 12 * LC_MOST_DUE];
    size_t used = (size_t)snprintf(arguments, sizeof arguments, ", \"");
    for (size_t i = 0; i < LC_MOST_DUE && due[i]; i++)
        used += (size_t)snprintf(arguments + used, sizeof arguments - used, " %" PRIu32, due[i]);
    (void)snprintf(arguments + used, sizeof arguments - used, "\", %d", WAIT_FOR_WORKERS_S);
    call_for_workers("ask", arguments);
}

typedef struct {
    int64_t wall, cpu;
} moment;

static moment now(void) {
    return (moment){lc_now(), lc_clock_read(CLOCK_PROCESS_CPUTIME_ID)};
}

/* Keeps the time since `start` out of the profile's totals. A worker's time holds nobody up but its master. */
static void discount(moment start, bool held_up_the_run) {
    moment end = now();
    lc_agent_lock();
    lc_session *session = lc_channel_session();
    if (session && held_up_the_run && end.wall - start.wall > session->lint.duration)
        atomic_store(&session->lint.duration, end.wall - start.wall);
    if (session && linted_image == lc_channel_image()) atomic_fetch_add(&session->lint.cpu_time, end.cpu - start.cpu);
    lc_agent_unlock();
}

static bool end_measuring_under_lock(void) {
    lc_agent_lock();
    bool has_lines = end_measuring();
    lc_agent_unlock();
    return has_lines;
}

void lc_julia_lint(void) {
    if (!can_call_julia()) return;
    moment start = now();
    lc_agent_lock();
    duty found = find_duty();
    lc_agent_unlock();
    if ((found.here || found.elsewhere) && end_measuring_under_lock()) {
        if (found.elsewhere && !is_worker()) ask_workers();
        if (found.here) run_script();
    }
    if (found.elsewhere && !is_worker()) wait_for_leaving_workers();
    discount(start, true);
}

void linecost_infer(void) {
    lc_julia_lint();
}

static void lint_in_leaving_worker(int status) {
    lc_agent_lock();
    bool has_place = replace_leaving(0, (uint32_t)getpid());
    lc_agent_unlock();
    if (!has_place) return;
    call_in_base("_atexit", &status);
    moment start = now();
    if (end_measuring_under_lock()) {
        call_for_workers("hang_up", "");
        run_script();
    }
    discount(start, false);
    lc_agent_lock();
    replace_leaving((uint32_t)getpid(), 0);
    lc_agent_unlock();
}

/* The program's own exit hooks belong to the measured time, so they run first; Julia runs each only once. One of them
   ends the workers. */
static void lint_at_exit(int status) {
    /* A fatal error may have come while this thread held the lock. */
    if (status == ENDED_BY_SIGNAL || !can_call_julia() || !lc_agent_try_lock()) return;
    duty found = find_duty();
    lc_agent_unlock();
    if (!found.here && !found.elsewhere) return;
    if (is_worker()) {
        if (found.here) lint_in_leaving_worker(status);
        return;
    }
    call_in_base("_atexit", &status);
    moment start = now();
    if (found.here && end_measuring_under_lock()) run_script();
    wait_for_leaving_workers();
    discount(start, true);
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
