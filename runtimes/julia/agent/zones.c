#include "runtimes/julia/agent/zones.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "agent/code/private_symbols.h"
#include "base/memory.h"
#include "runtimes/julia/agent/markers.h"
#include "runtimes/julia/agent/objects.h"
#include "runtimes/julia/agent/places.h"
#include "runtimes/julia/agent/tasks.h"

#define SUBSYSTEMS(X)                                                                                                  \
    X(GC) X(INFERENCE) X(CODEGEN) X(LLVM_JIT) X(LOWERING) X(STAGED_FUNCTION) X(LOAD_MODULE) X(LOAD_IMAGE) X(INIT_MODULE)
#define NUMBER(name) name,
#define DESCRIPTION(name) {#name, #name, .flags = LC_ZONE_HAS_NO_PLACE},

typedef enum { SUBSYSTEMS(NUMBER) SUBSYSTEM_COUNT } subsystem;

static const lc_zone_description descriptions[] = {SUBSYSTEMS(DESCRIPTION)};
static lc_zone_handle handles[SUBSYSTEM_COUNT];

static lc_original module_name, set_before_gc, set_after_gc;
static lc_original lower_in_world, lower_statement, generate, load_image, load_cache, import, initialise;

static void *call_and_end(LC_PARAMETERS, const lc_original *original, lc_zone zone) {
    void *result = lc_call_original(LC_ARGUMENTS, original);
    lc_zone_end(zone);
    return result;
}

static bool is_on(subsystem which) {
    if (!lc_zones_are_wanted()) return false;
    if (!lc_zone_handle_is_current(handles[which])) handles[which] = lc_zone_kind_of(&descriptions[which]);
    return (uint32_t)handles[which];
}

static lc_zone begin_with_text(subsystem which, const char *text) {
    if (!is_on(which)) return 0;
    lc_zone zone = lc_zone_begin_known(handles[which]);
    if (text) lc_zone_add_text(text, strlen(text));
    return zone;
}

/* The recorder names the method, as it does in stacks. A signature can be too large to print in the program's time. */
static lc_zone begin_with_place(subsystem which, const lc_place *place) {
    if (!is_on(which)) return 0;
    int saved = errno;
    lc_agent_thread *thread = place ? lc_thread_enter(NULL) : NULL;
    uint64_t address = thread ? lc_julia_place_address(thread, place) : 0;
    if (thread) lc_thread_leave(thread);
    errno = saved;
    lc_zone zone = begin_with_text(which, NULL);
    if (zone && address) lc_zone_add_function(address);
    return zone;
}

lc_zone lc_julia_begin_inference(const lc_place *method) {
    return begin_with_place(INFERENCE, method);
}

lc_zone lc_julia_begin_codegen(const lc_place *method) {
    return begin_with_place(CODEGEN, method);
}

lc_zone lc_julia_begin_llvm(const lc_place *method) {
    return begin_with_place(LLVM_JIT, method);
}

/* NULL if it is no symbol. */
static const char *text_of(uint64_t symbol) {
    int saved = errno;
    const char *text = lc_pointer_to(lc_symbol_text(symbol));
    errno = saved;
    return text;
}

static const char *name_of(const void *module) {
    const char *name =
        module && module_name.function ? text_of(((uint64_t(*)(const void *))module_name.function)(module)) : NULL;
    return name ? name : "";
}

lc_zone lc_julia_begin_lowering(const void *module, const char *file, int line) {
    if (!is_on(LOWERING)) return 0;
    char text[256];
    const char *folder_end = file ? strrchr(file, '/') : NULL;
    if (!file || line <= 0) return begin_with_text(LOWERING, name_of(module));
    (void)snprintf(text, sizeof text, "%s %s:%d", name_of(module), folder_end ? folder_end + 1 : file, line);
    return begin_with_text(LOWERING, text);
}

/* Both are (expression, module, file, line). */
static void *hooked_lower_in_world(LC_PARAMETERS) {
    return call_and_end(LC_ARGUMENTS, &lower_in_world, lc_julia_begin_lowering(b, c, (int)(intptr_t)d));
}

static void *hooked_lower_statement(LC_PARAMETERS) {
    return call_and_end(LC_ARGUMENTS, &lower_statement, lc_julia_begin_lowering(b, c, (int)(intptr_t)d));
}

static void *hooked_generate(LC_PARAMETERS) {
    lc_place method = lc_compilation_of(a);
    return call_and_end(LC_ARGUMENTS, &generate, begin_with_place(STAGED_FUNCTION, &method));
}

/* Both are (path, dependencies, a flag, the package's name). */
static void *hooked_load_image(LC_PARAMETERS) {
    return call_and_end(LC_ARGUMENTS, &load_image, begin_with_text(LOAD_IMAGE, d));
}

static void *hooked_load_cache(LC_PARAMETERS) {
    return call_and_end(LC_ARGUMENTS, &load_cache, begin_with_text(LOAD_IMAGE, d));
}

/* The package that a path of `using` or `import` makes Julia ask for, or NULL. */
static const char *package_in(const void *from, const void *path) {
    const char *first = from ? NULL : text_of(lc_vector_item((uintptr_t)path, 0));
    return first && strcmp(first, ".") != 0 && strcmp(first, "Base") != 0 && strcmp(first, "Core") != 0 ? first : NULL;
}

/* (module, from, path, ...), with the running task before them from 1.12 on. Julia's own zone is in call_require,
   which is inlined into this. */
static void *hooked_import(LC_PARAMETERS) {
    enum { LARGEST_TASK_HEAD = 256 };
    const char *package = NULL;
    if (is_on(LOAD_MODULE))
        package = lc_julia_pgcstack() - (uintptr_t)a < LARGEST_TASK_HEAD ? package_in(c, d) : package_in(b, c);
    return call_and_end(LC_ARGUMENTS, &import, package ? begin_with_text(LOAD_MODULE, package) : 0);
}

static void *hooked_initialise(LC_PARAMETERS) {
    return call_and_end(LC_ARGUMENTS, &initialise, is_on(INIT_MODULE) ? begin_with_text(INIT_MODULE, name_of(a)) : 0);
}

/* A finalizer may start a collection inside another, whose zone then has the same value. */
static _Thread_local lc_zone collection;

static void before_collection(int kind) {
    enum { AUTOMATIC, FULL };
    collection = begin_with_text(GC, kind == AUTOMATIC ? "automatic" : kind == FULL ? "GC.gc()" : "GC.gc(false)");
}

static void after_collection(int kind) {
    (void)kind;
    lc_zone_end(collection);
}

/* From 1.13 on, `using` is Julia code, and so has no zone. */
static void hook_runtime(void) {
    static const lc_hook hooks[] = {
        LC_HOOK_AT_ENTRY("eval_import_path", import),
        LC_HOOK_AT_ENTRY("eval_import_path.constprop.0", import),
        LC_HOOK_AT_ENTRY("jl_module_run_initializer", initialise),
    };
    lc_hook_private_functions(set_after_gc.variable, hooks, LC_COUNT_OF(hooks));
    if (!set_before_gc.function) return;
    ((void (*)(void (*)(int), int))set_after_gc.function)(after_collection, 1);
    ((void (*)(void (*)(int), int))set_before_gc.function)(before_collection, 1);
}

const lc_hook lc_julia_zone_hooks[] = {
    {.name = "ijl_module_name", .original = &module_name},
    {.name = "ijl_gc_set_cb_pre_gc", .original = &set_before_gc},
    {.name = "ijl_gc_set_cb_post_gc", .original = &set_after_gc, .on_found = hook_runtime},
    LC_HOOK_AT_ENTRY("jl_expand_in_world", lower_in_world),
    LC_HOOK_AT_ENTRY("ijl_expand_stmt_with_loc", lower_statement),
    LC_HOOK_AT_ENTRY("ijl_code_for_staged", generate),
    LC_HOOK_AT_ENTRY("ijl_restore_package_image_from_file", load_image),
    LC_HOOK_AT_ENTRY("ijl_restore_incremental", load_cache),
    {0},
};
