/* Julia's answers to runtimes/symbol.h. */
#include <dwarf.h>
#include <string.h>

#include "runtimes/julia/julia.h"
#include "runtimes/julia/symbol/resolve.h"
#include "runtimes/julia/symbol/state.h"
#include "runtimes/symbol.h"
#include "wire/heap.h"

static void *open_shared(lc_profile *profile) {
    lc_julia_shared *shared = lc_alloc(1, sizeof *shared);
    shared->profile = profile;
    shared->latest = &shared->unknown;
    return shared;
}

static void close_shared(void *state) {
    lc_julia_shared *shared = state;
    for (size_t i = 0; i < shared->installations.count; i++) {
        lc_julia_installation_free(shared->installations.items[i]);
        free(shared->installations.items[i]);
    }
    LC_ARRAY_FREE(shared->installations);
    lc_julia_installation_free(&shared->unknown);
    lc_julia_lost_lines_free(&shared->lost_lines);
    free(shared);
}

static void *open_process(void *shared, pid_t pid, const char *name) {
    lc_julia_image *image = lc_alloc(1, sizeof *image);
    image->shared = shared;
    image->pid = pid;
    image->stacks.precompiles = lc_starts_with(name, LC_JULIA_PRECOMPILE_LABEL " ");
    return image;
}

static void close_process(void *state) {
    lc_julia_image *image = state;
    const char *shortfall = image->process ? lc_julia_shortfall(image->process) : NULL;
    if (shortfall) lc_profile_add_note(image->shared->profile, "%s", shortfall);
    lc_julia_process_close(image->process);
    lc_julia_stacks_free(&image->stacks);
    free(image);
}

/* Whether users install their own libraries there too. */
static bool is_shared_prefix(const char *prefix) {
    const char *home = getenv("HOME");
    return !*prefix || lc_ends_with(prefix, "/local") || lc_ends_with(prefix, "/.local") ||
           (home && strcmp(prefix, home) == 0);
}

static void add_library_root(lc_profile *profile, const char *prefix, const char *folder) {
    char *path = lc_format("%s/%s", prefix, folder);
    lc_profile_add_library_root(profile, path);
    free(path);
}

/* Takes over `prefix`. */
static lc_julia_installation *installation_at(lc_julia_shared *shared, char *prefix) {
    for (size_t i = 0; i < shared->installations.count; i++) {
        if (strcmp(shared->installations.items[i]->prefix, prefix) != 0) continue;
        free(prefix);
        return shared->installations.items[i];
    }
    lc_julia_installation *added = lc_alloc(1, sizeof *added);
    added->prefix = prefix;
    LC_PUSH(shared->installations, added);
    add_library_root(shared->profile, prefix, "share/julia");
    add_library_root(shared->profile, prefix, is_shared_prefix(prefix) ? "lib/julia" : "lib");
    return added;
}

static void on_library(void *state, const char *path) {
    lc_julia_image *image = state;
    char *prefix = lc_julia_prefix(path);
    if (prefix) image->installation = image->shared->latest = installation_at(image->shared, prefix);
    if (image->pid && !image->process) image->process = lc_julia_process_open(image->pid);
}

static bool find_jit_object(void *state, uint64_t address, lc_jit_object *object) {
    const lc_julia_image *image = state;
    return image->process && lc_julia_find_object(image->process, address, object);
}

static lc_stack_id push_frame(void *state, lc_stack_id caller, lc_frame_id frame, lc_frame_id next) {
    lc_julia_image *image = state;
    return lc_julia_stacks_push(&image->stacks, image->shared->profile, caller, frame, next);
}

/* An object belongs to the line that asked for it. Its constructor has the same line for all, often the struct's. */
static lc_stack_id caller_of_constructor(const lc_profile *profile, lc_stack_id stack, const char *type) {
    size_t length = strcspn(type, "{");
    for (lc_stack_id at = stack; at; at = profile->stacks.items[at].parent) {
        const lc_function *function = lc_frame_function(profile, profile->stacks.items[at].frame);
        if (function->language != LC_LANGUAGE_JULIA) continue;
        const char *name = lc_profile_text(profile, function->name);
        return strlen(name) == length && !strncmp(name, type, length) ? profile->stacks.items[at].parent : stack;
    }
    return stack;
}

static const char *name_type(void *state, uint64_t type, lc_stack_id *stack) {
    const lc_julia_image *image = state;
    if (type == LC_TYPE_BUFFER) return "[buffer]";
    if (type == LC_TYPE_FOR_LIBRARY) return "[malloc by Julia]";
    const char *name = image->process ? lc_julia_type_name(image->process, type) : NULL;
    if (name) *stack = caller_of_constructor(image->shared->profile, *stack, name);
    return name;
}

const lc_runtime_symbols lc_julia_symbols = {
    .open = open_shared,
    .close = close_shared,
    .open_process = open_process,
    .close_process = close_process,
    .on_library = on_library,
    .dwarf_language = DW_LANG_Julia,
    .resolve = lc_julia_resolve,
    .find_jit_object = find_jit_object,
    .resolve_place = lc_julia_resolve_place,
    .push_frame = push_frame,
    .name_type = name_type,
};
