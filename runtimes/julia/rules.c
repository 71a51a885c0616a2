/* Julia 1.10 and later. The runtime exports its functions as ijl_*, and keeps jl_* for those inside it. */
#include <string.h>

#include "query/path.h"
#include "runtimes/julia/julia.h"
#include "runtimes/julia/rules/function_start.h"
#include "runtimes/julia/rules/prompt_hints.h"
#include "runtimes/julia/rules/statement_syntax.h"
#include "runtimes/rules.h"

static const lc_cause_rule causes[] = {
    /* Inference and parsing are Julia code, and macros and generated functions may be the user's. */
    {LC_CAUSE_COMPILE, LC_REACH_COMPILER,
     .functions = "jl_compile_method_internal jl_type_infer ijl_type_infer jl_generate_fptr* jl_compile_codeinst* "
                  "jl_emit_code* jl_create_native* ijl_compile_hint ijl_compile_method_instance ijl_expand* ijl_lower "
                  "ijl_fl_lower ijl_macroexpand* jl_expand_macros fl_apply fl_applyn apply_cl jl_parse ijl_parse* "
                  "typeinf_ext_toplevel typeinf_ext_toplevel@typeinfer.jl core_parser_hook@hooks.jl"},
    {LC_CAUSE_SPIN, LC_REACH_SCHEDULER, .functions = "ijl_task_get_next jl_task_get_next", .idle = true},
    {LC_CAUSE_SPIN, LC_REACH_CALLEES, .idle = true,
     .functions = "jl_parallel_gc_threadfun jl_concurrent_gc_threadfun jl_gc_mark_threadfun jl_gc_sweep_threadfun"},
    {LC_CAUSE_GC, LC_REACH_COLLECTOR,
     .functions = "ijl_gc_collect jl_gc_collect _jl_gc_collect gc_mark_* gc_sweep_* gc_free_pages "
                  "jl_safepoint_wait_gc jl_safepoint_start_gc jl_set_gc_and_wait run_finalizers"},
    {LC_CAUSE_ALLOC, LC_REACH_CALLEES,
     .functions = "ijl_gc_*alloc* jl_gc_*alloc* ijl_gc_counted_* ijl_box_* jl_box_* ijl_alloc_* jl_alloc_* "
                  "_new_array_ _new_genericmemory_ ijl_new_array ijl_new_bits ijl_new_struct* array_resize_buffer"},
    /* Naming the frames of a backtrace runs LLVM, and is no compilation. */
    {LC_CAUSE_EXCEPTION, LC_REACH_CALLEES,
     .functions = "ijl_throw ijl_rethrow* ijl_sig_throw throw_internal record_backtrace ijl_error* ijl_type_error* "
                  "ijl_bounds_error* ijl_undefined_var_error jl_method_error* ijl_enter_handler ijl_eh_restore_state* "
                  "ijl_restore_excstack ijl_lookup_code_address ijl_backtrace_from_here"},
    {LC_CAUSE_COMPILE, LC_REACH_CALLEES, .binaries = "libLLVM*jl* libjulia-codegen*"},
    /* lock(f, l) is not here, because it runs f. */
    {LC_CAUSE_LOCK, LC_REACH_CALLEES,
     .functions = "slowlock@lock.jl trylock@lock.jl _trylock@lock.jl unlock@lock.jl _unlock@lock.jl acquire@lock.jl "
                  "wait@lock.jl lock@locks-mt.jl trylock@locks-mt.jl unlock@locks-mt.jl _wait@task.jl "
                  "_wait_multiple@task.jl sync_end@task.jl take!@channels.jl put!@channels.jl fetch@channels.jl "
                  "_jl_mutex_wait _jl_mutex_lock _jl_mutex_unlock"},
    {LC_CAUSE_SYSTEM, LC_REACH_CALLEES,
     .functions = "sleep@asyncevent.jl _trywait@asyncevent.jl wait_readnb@stream.jl uv_write@stream.jl "
                  "wait@process.jl accept@Sockets.jl wait_connected@Sockets.jl"},
    /* These are what a dynamic call found, when that is not compiled Julia code. Defining, loading and listing methods
       search the same tables as a call does, so a search is dispatch only below one of the next row. */
    {LC_CAUSE_NONE, LC_REACH_RUNTIME,
     .functions = "jl_fptr_interpret_call jl_interpret_toplevel_thunk *jl_toplevel_eval* eval_body start_task "
                  "ijl_method_def ijl_method_table_insert jl_activate_methods ijl_matching_methods jl_f__typebody"},
    /* The builtins here are called only where the compiler did not know a type. */
    {LC_CAUSE_DISPATCH, LC_REACH_RUNTIME,
     .functions = "ijl_apply_generic jl_apply_generic jl_lookup_generic_ ijl_invoke _jl_invoke sig_match_* "
                  "jl_f__apply_iterate jl_f__call_latest jl_f_invokelatest jl_f_getfield jl_f_setfield "
                  "ijl_get_nth_field_checked jl_f_apply_type ijl_apply_type jl_f__compute_sparams jl_f_isa"},
    /* Julia copies and fills with libc, whose functions for that may have no name. */
    {LC_CAUSE_NONE, LC_REACH_RUNTIME, .functions = "mem*@cmem.jl fill!@array.jl"},
    {LC_CAUSE_NONE, LC_REACH_SELF, .functions = "jfptr_* jlplt_* jlcapi_* tojlinvoke*"},
    {0},
};

static bool is_plumbing(const lc_profile *profile, lc_frame_id id) {
    static const char *const operators[] = {"base/int.jl",       "base/float.jl",     "base/bool.jl",
                                            "base/operators.jl", "base/promotion.jl", "base/boot.jl"};
    const lc_frame *frame = &profile->frames.items[id];
    for (size_t i = 0; frame->flags & LC_FRAME_INLINED && i < LC_COUNT_OF(operators); i++)
        if (lc_path_ends_with(lc_profile_text(profile, frame->file), operators[i])) return true;
    const lc_function *function = lc_frame_function(profile, id);
    return function->language != LC_LANGUAGE_JULIA &&
           lc_starts_with(lc_profile_text(profile, function->module), "libjulia");
}

static bool is_call_machinery(const lc_profile *profile, lc_frame_id id) {
    static const char *const names[] = {
        "eval_body",
        "eval_stmt_value",
        "eval_value",
        "do_call",
        "do_invoke",
        "jl_apply",
        "jl_interpret_toplevel_thunk",
        "jl_fptr_interpret_call",
        "jl_toplevel_eval_flex",
        "ijl_toplevel_eval",
        "ijl_toplevel_eval_in",
        "ijl_apply_generic",
        "ijl_invoke",
        "_jl_invoke",
    };
    const lc_function *function = lc_frame_function(profile, id);
    if (!lc_starts_with(lc_profile_text(profile, function->module), "libjulia")) return false;
    for (size_t i = 0; i < LC_COUNT_OF(names); i++)
        if (!strcmp(lc_profile_text(profile, function->name), names[i])) return true;
    return false;
}

static bool is_host_module(const char *module) {
    static const char *const hosts[] = {"REPL", "VSCodeServer", "IJulia", "Pluto", "PlutoRunner", "Revise", "LineCost"};
    if (lc_starts_with(module, "Main.")) module += strlen("Main.");
    size_t length = strcspn(module, ".");
    for (size_t i = 0; i < LC_COUNT_OF(hosts); i++)
        if (strncmp(module, hosts[i], length) == 0 && !hosts[i][length]) return true;
    return false;
}

/* What a macro expands to has the module of its user, and the file of its author. */
static bool is_host_file(const char *path) {
    static const char *const places[] = {"stdlib/v*/REPL", "VSCodeServer/src", "PlutoRunner/src", "packages/IJulia",
                                         "packages/Pluto", "packages/Revise",  "LineCost/src",    "packages/LineCost"};
    for (size_t i = 0; i < LC_COUNT_OF(places); i++)
        if (lc_path_within(path, places[i])) return true;
    return false;
}

static bool is_profiler_code(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    if (function->language != LC_LANGUAGE_JULIA) return false;
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    return strcmp(lc_profile_text(profile, function->module), "LineCost") == 0 ||
           lc_path_within(file, "LineCost/src") || lc_path_within(file, "packages/LineCost");
}

/* What follows the folder `name`, at its first place from `path` on. */
static const char *after_folder(const char *path, const char *name) {
    const char *found = path ? strstr(path, name) : NULL;
    return found ? found + strlen(name) : NULL;
}

/* A depot may have any name, so its parts are known by their shape: packages/Name/five-character slug/src, and
   artifacts/40 hexadecimal digits. A slug is random, so one in lower case only is taken for an ordinary word. */
static bool is_in_depot(const char *path) {
    static const char lower[] = "abcdefghijklmnopqrstuvwxyz";
    static const char slug_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for (const char *at = path; (at = after_folder(at, "/artifacts/"));)
        if (strspn(at, "0123456789abcdef") == 40 && at[40] == '/') return true;
    for (const char *at = path; (at = after_folder(at, "/packages/"));) {
        const char *slug = after_folder(at, "/");
        if (slug && strspn(slug, slug_letters) == 5 && strspn(slug, lower) < 5 &&
            (lc_starts_with(slug + 5, "/src/") || lc_starts_with(slug + 5, "/ext/")) && lc_ends_with(path, ".jl"))
            return true;
    }
    return false;
}

static lc_owner owner_of(const lc_profile *profile, lc_frame_id frame) {
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    if (!lc_ends_with(file, ".jl")) return LC_OWNER_UNDECIDED;
    /* Julia names the files of Base from its own folder, and every other file from the root, which a
       printed profile may have cut off, or from a drive. */
    if (file[0] != '/' && !lc_starts_with(file, "…") && file[1] != ':') return LC_OWNER_LIBRARY;
    /* A package image lies in the depot whoever wrote the package, so there the source alone decides. */
    const char *binary = lc_profile_text(profile, lc_frame_function(profile, frame)->binary);
    return lc_path_within(binary, "compiled/v*") ? LC_OWNER_USER : LC_OWNER_UNDECIDED;
}

// clang-format off
/* Also on the machines that build Julia and its artifacts. */
static const char *const library_places[] = {
    "share/julia/base", "share/julia/stdlib", "share/julia/Compiler", "share/julia/compiled", "lib/julia",
    ".julia/packages", ".julia/artifacts", ".julia/juliaup", "/cache/build/builder-*", "/cache/build/default-*",
    "/cache/build/tester-*", "/workspace/srcdir", NULL,
};
// clang-format on

static const lc_idle_rule idle_frames[] = {
    {"libjulia-internal", "jl_task_get_next", LC_IDLE_SCHEDULER},
    {"libjulia-internal", "jl_finish_task", LC_IDLE_TASK_OVER},
    {"libjulia-internal", "", LC_IDLE_POOL}, /* the threads for GC, signals and libuv's files */
    {"", "task_done_hook", LC_IDLE_TASK_OVER},
    {"sys.so", "wait_forever", LC_IDLE_TASK_OVER},
    {"", "profile_printing_listener", LC_IDLE_SERVICE},
    {0},
};

static const lc_collector_rules collector = {
    .collects = "_jl_gc_collect",
    .finalizes = "run_finalizers", /* also when a lock is released, and at exit */
    .small_allocators = "*_gc_small_alloc* *_gc_pool_alloc*",
    .thread_routines = "*gc_*",
};

static const lc_chore_rule chores[] = {
    {LC_CHORE_FORMATTING, .functions = "print println printstyled show format writedlm readdlm",
     .cure = "Write whole arrays as binary, with write(io, A) and read!(io, A), or print less often."},
    {0},
};

static const lc_fork_join_rule fork_joins[] = {
    {"threading_run",
     "@threads gives each thread one run of iterations: deal them out in turn, or start a task for each with @sync and "
     "Threads.@spawn.",
     "Start Julia with no more threads than cores, as -t auto does.", false},
    {0},
};

enum {
    GARBAGE = 1 << LC_CAUSE_ALLOC | 1 << LC_CAUSE_GC | 1 << LC_CAUSE_SYSTEM,
    COPIES = GARBAGE | 1 << LC_CAUSE_MEMORY,
    BOXES = GARBAGE | 1 << LC_CAUSE_DISPATCH,
    ANY_CAUSE = (1 << LC_CAUSE_COUNT) - 1,
};

static const lc_finding_kind finding_kinds[] = {
    {"slice-copy", COPIES},
    {"temporaries", COPIES},
    {"small-arrays", GARBAGE},
    {"regrowing", COPIES | BOXES},
    {"generic-fallback", ANY_CAUSE},
    {"oversubscribed", 1 << LC_CAUSE_SPIN | 1 << LC_CAUSE_LOCK | 1 << LC_CAUSE_NATIVE},
    {"deprecated", ANY_CAUSE},
    {"cheaper-call", 1 << LC_CAUSE_DIVIDE},
    {"top-level-loop", BOXES},
    {"unspecialised", BOXES},
    {"unstable", BOXES},
    {"untyped-global", BOXES},
    {"boxed", BOXES},
    {0},
};

const lc_runtime_rules lc_julia_rules = {
    .runtime = &lc_julia_runtime,
    .language = LC_LANGUAGE_JULIA,
    .extension = ".jl",
    .interpreter = "julia",
    .box_script = "julia/LineCost/src/box_script.jl",
    .binaries = "libjulia*",
    .functions = "jl_* ijl_* _jl_*",
    .top_level = LC_JULIA_TOP_LEVEL,
    .reload_advice = "Include it anew",
    .syntax = &lc_julia_statement_syntax,
    .prompt_hints = lc_julia_prompt_hints,
    .checks_sources = true,
    .find_function_start = lc_julia_function_start,
    .causes = causes,
    .fork_joins = fork_joins,
    .chores = chores,
    .collector = &collector,
    .idle_frames = idle_frames,
    .finding_kinds = finding_kinds,
    .pool_binaries = (const char *const[]){"libjulia", NULL},
    .launchers = (const char *const[]){"julialauncher", NULL},
    .library_places = library_places,
    .is_installed = is_in_depot,
    .owner_of = owner_of,
    .is_host_module = is_host_module,
    .is_host_file = is_host_file,
    .is_profiler_code = is_profiler_code,
    .is_plumbing = is_plumbing,
    .is_call_machinery = is_call_machinery,
};
