#include "runtimes/julia/agent/zones.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "agent/code/private_symbols.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/julia/agent/interpreter.h"
#include "runtimes/julia/agent/tasks.h"

#define SUBSYSTEMS(X)                                                                                                  \
    X(GC) X(INFERENCE) X(CODEGEN) X(LLVM_JIT) X(LOWERING) X(STAGED_FUNCTION) X(LOAD_MODULE) X(LOAD_IMAGE) X(INIT_MODULE)
#define NUMBER(name) name,
#define DESCRIPTION(name) {#name, #name, .flags = LC_ZONE_HAS_NO_PLACE},

typedef enum { SUBSYSTEMS(NUMBER) SUBSYSTEM_COUNT } subsystem;

static const lc_zone_description descriptions[] = {SUBSYSTEMS(DESCRIPTION)};
static lc_zone_handle handles[SUBSYSTEM_COUNT];

static lc_original module_name, symbol_name, set_before_gc, set_after_gc, codegen;
static lc_original lower_in_world, lower_statement, generate, load_image, load_cache, import, initialise, emit,
    add_module;

/* Versions of Julia differ in how many arguments these functions take. The last two are on the stack. */
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
#define ARGUMENTS a, b, c, d, e, f, g, h

static void *call_and_end(PARAMETERS, const lc_original *original, lc_zone zone) {
    void *result = ((void *(*)(PARAMETERS))original->function)(ARGUMENTS);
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
static uint64_t address_of_method(const void *instance) {
    int saved = errno;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    lc_place place = lc_compilation_of(instance);
    uint64_t address = thread ? lc_julia_place_address(thread, &place) : 0;
    if (thread) lc_thread_leave(thread);
    errno = saved;
    return address;
}

static lc_zone begin_with_code(subsystem which, uint64_t address) {
    lc_zone zone = begin_with_text(which, NULL);
    if (zone && address) lc_zone_add_function(address);
    return zone;
}

static lc_zone begin_with_method(subsystem which, const void *instance) {
    return is_on(which) ? begin_with_code(which, address_of_method(instance)) : 0;
}

static const char *name_of(const void *module) {
    if (!module || !module_name.function || !symbol_name.function) return "";
    return ((const char *(*)(void *))symbol_name.function)(((void *(*)(const void *))module_name.function)(module));
}

lc_zone lc_julia_begin_inference(const void *method_instance) {
    return begin_with_method(INFERENCE, method_instance);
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
static void *hooked_lower_in_world(PARAMETERS) {
    return call_and_end(ARGUMENTS, &lower_in_world, lc_julia_begin_lowering(b, c, (int)(intptr_t)d));
}

static void *hooked_lower_statement(PARAMETERS) {
    return call_and_end(ARGUMENTS, &lower_statement, lc_julia_begin_lowering(b, c, (int)(intptr_t)d));
}

static void *hooked_generate(PARAMETERS) {
    return call_and_end(ARGUMENTS, &generate, begin_with_method(STAGED_FUNCTION, a));
}

/* Both are (path, dependencies, a flag, the package's name). */
static void *hooked_load_image(PARAMETERS) {
    return call_and_end(ARGUMENTS, &load_image, begin_with_text(LOAD_IMAGE, d));
}

static void *hooked_load_cache(PARAMETERS) {
    return call_and_end(ARGUMENTS, &load_cache, begin_with_text(LOAD_IMAGE, d));
}

/* The package that a path of `using` or `import` makes Julia ask for, or NULL. */
static const char *package_in(const void *from, const void *path) {
    const char *first = from ? NULL : lc_first_symbol_in(path);
    return first && strcmp(first, ".") != 0 && strcmp(first, "Base") != 0 && strcmp(first, "Core") != 0 ? first : NULL;
}

/* (module, from, path, ...), with the running task before them from 1.12 on. Julia's own zone is in call_require,
   which is inlined into this. */
static void *hooked_import(PARAMETERS) {
    enum { LARGEST_TASK_HEAD = 256 };
    const char *package = NULL;
    if (is_on(LOAD_MODULE))
        package = lc_julia_pgcstack() - (uintptr_t)a < LARGEST_TASK_HEAD ? package_in(c, d) : package_in(b, c);
    return call_and_end(ARGUMENTS, &import, package ? begin_with_text(LOAD_MODULE, package) : 0);
}

static void *hooked_initialise(PARAMETERS) {
    return call_and_end(ARGUMENTS, &initialise, is_on(INIT_MODULE) ? begin_with_text(INIT_MODULE, name_of(a)) : 0);
}

/* Which method each of the latest LLVM modules was made for. A ThreadSafeModule begins with its module's address. */
static struct { _Atomic uint64_t module, method; } emitted[1 << 12];

static size_t slot_of(uint64_t module) {
    return lc_hash_word(module) % LC_COUNT_OF(emitted);
}

/* (where the result goes, ThreadSafeModule &, method instance, ...) */
static void *hooked_emit(PARAMETERS) {
    uint64_t module = *(const uint64_t *)b, method = is_on(CODEGEN) || is_on(LLVM_JIT) ? address_of_method(c) : 0;
    emitted[slot_of(module)].method = method;
    emitted[slot_of(module)].module = module;
    return call_and_end(ARGUMENTS, &emit, begin_with_code(CODEGEN, method));
}

/* (this, ThreadSafeModule). It optimises the module and makes its machine code. */
static void *hooked_add_module(PARAMETERS) {
    uint64_t module = *(const uint64_t *)b;
    size_t slot = slot_of(module);
    uint64_t method = emitted[slot].module == module ? atomic_exchange(&emitted[slot].method, 0) : 0;
    return call_and_end(ARGUMENTS, &add_module, begin_with_code(LLVM_JIT, method));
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

typedef struct {
    const char *name;
    void *(*replacement)(PARAMETERS);
    lc_original *original;
} private_hook;

enum { MOST_PRIVATE_HOOKS = 3 };

static void hook_privately(const void *inside, const private_hook hooks[static MOST_PRIVATE_HOOKS]) {
    const char *names[MOST_PRIVATE_HOOKS];
    lc_extent found[MOST_PRIVATE_HOOKS] = {0};
    for (size_t i = 0; i < MOST_PRIVATE_HOOKS; i++) names[i] = hooks[i].name;
    lc_find_private_symbols(inside, names, found, MOST_PRIVATE_HOOKS);
    for (size_t i = 0; i < MOST_PRIVATE_HOOKS; i++)
        if (!hooks[i].original->function)
            lc_hook_entry(found[i].start, (lc_any_function *)hooks[i].replacement, hooks[i].original);
}

static void hook_runtime(void) {
    static const private_hook hooks[] = {
        {"eval_import_path", hooked_import, &import},
        {"eval_import_path.constprop.0", hooked_import, &import},
        {"jl_module_run_initializer", hooked_initialise, &initialise},
    };
    hook_privately(set_after_gc.variable, hooks);
    if (!set_before_gc.function) return;
    ((void (*)(void (*)(int), int))set_after_gc.function)(after_collection, 1);
    ((void (*)(void (*)(int), int))set_before_gc.function)(before_collection, 1);
}

#define EMIT_CODE                                                                                                      \
    "_Z12jl_emit_codeRN4llvm3orc16ThreadSafeModuleEP21_jl_method_instance_tP15_jl_code_info_tP11_jl_value_t"

/* A C++ name spells out its arguments, so these cannot be mistaken in another version. */
static void hook_codegen(void) {
    static const private_hook hooks[] = {
        {EMIT_CODE "R19jl_codegen_params_t", hooked_emit, &emit},
        {EMIT_CODE "S8_R19jl_codegen_params_t", hooked_emit, &emit},
        {"_ZN9JuliaOJIT9addModuleEN4llvm3orc16ThreadSafeModuleE", hooked_add_module, &add_module},
    };
    hook_privately(codegen.variable, hooks);
}

const lc_hook lc_julia_zone_hooks[] = {
    {.name = "ijl_module_name", .original = &module_name},
    {.name = "jl_symbol_name", .original = &symbol_name},
    {.name = "ijl_gc_set_cb_pre_gc", .original = &set_before_gc},
    {.name = "ijl_gc_set_cb_post_gc", .original = &set_after_gc, .on_found = hook_runtime},
    {.name = "jl_init_codegen_impl", .original = &codegen, .on_found = hook_codegen},
    LC_HOOK_AT_ENTRY("jl_expand_in_world", lower_in_world),
    LC_HOOK_AT_ENTRY("ijl_expand_stmt_with_loc", lower_statement),
    LC_HOOK_AT_ENTRY("ijl_code_for_staged", generate),
    LC_HOOK_AT_ENTRY("ijl_restore_package_image_from_file", load_image),
    LC_HOOK_AT_ENTRY("ijl_restore_incremental", load_cache),
    {0},
};
