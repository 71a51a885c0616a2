/* What nvcc and clang put into a CUDA program's own binary. */
#include <stdio.h>
#include <string.h>

#include "runtimes/rules.h"

#define STUB_MARK "__device_stub_"

/* nvcc links CUDA's runtime statically. */
static bool is_linked_in(const char *function) {
    return lc_starts_with(function + strspn(function, "_"), "cuda") || lc_starts_with(function, "libcudart_static_");
}

/* nvcc names a stub after its kernel's mangled name. */
static bool is_stub_of(const char *stub, const char *kernel) {
    const char *scope = strrchr(kernel, ':'), *last = scope ? scope + 1 : kernel, *name = strstr(stub, STUB_MARK);
    name += strlen(STUB_MARK);
    if (strcmp(name, last) == 0) return true;
    char mangled[256];
    (void)snprintf(mangled, sizeof mangled, "%zu%s", strlen(last), last);
    /* Our names leave anonymous namespaces out. */
    bool scope_fits = lc_starts_with(name, "_ZN") == (scope != NULL) || strstr(name, "_GLOBAL__N_");
    return scope_fits && strstr(name, mangled);
}

static const char *name_of(const lc_profile *profile, lc_frame_id frame) {
    return lc_profile_text(profile, lc_frame_function(profile, frame)->name);
}

static bool is_stub(const char *function) {
    return strstr(function, STUB_MARK) != NULL;
}

/* For `kernel<<<...>>>()`, a compiler makes a stub, and nvcc also a host function with the kernel's name that calls it.
   They have the lines of the kernel's definition, and would take the cost from the launch. */
static bool *find_launch_stubs(const lc_profile *profile) {
    bool any = false;
    for (size_t id = 1; id < profile->functions.count && !any; id++)
        any = is_stub(lc_profile_text(profile, profile->functions.items[id].name));
    if (!any) return NULL;
    bool *stubs = lc_alloc(profile->frames.count, sizeof *stubs);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) stubs[id] = is_stub(name_of(profile, id));
    for (size_t id = 1; id < profile->stacks.count; id++) {
        lc_frame_id callee = profile->stacks.items[id].frame;
        if (!stubs[callee] || !is_stub(name_of(profile, callee))) continue;
        lc_frame_id caller = profile->stacks.items[profile->stacks.items[id].parent].frame;
        stubs[caller] |= is_stub_of(name_of(profile, callee), name_of(profile, caller));
    }
    return stubs;
}

/* NVTX's headers are meant to be copied into a project. */
static lc_owner owner_of(const lc_profile *profile, lc_frame_id frame) {
    const char *file = lc_profile_text(profile, profile->frames.items[frame].file);
    return lc_ends_with(file, ".cudafe1.stub.c") || strstr(file, "/nvtx3/") ? LC_OWNER_LIBRARY : LC_OWNER_UNDECIDED;
}

// clang-format off
/* The headers, wherever the toolkit is, and the driver, wherever a container has mounted it. */
static const char *const library_places[] = {
    "targets/x86_64-linux/include", "include/cuda_runtime.h", "include/crt", "include/thrust", "include/cub",
    "hpc_sdk/Linux_x86_64", "libcuda.so*", "libcudart.so*", "libcupti.so*", "libnvidia-*", NULL,
};
// clang-format on

const lc_runtime_rules lc_cuda_rules = {
    .runtime = &lc_cuda_runtime,
    .idle_frames = (const lc_idle_rule[]){{"libcuda", "", LC_IDLE_POOL}, {0}},
    .pool_binaries = (const char *const[]){"libcuda.", "libnvidia", NULL},
    .library_places = library_places,
    .owner_of = owner_of,
    .is_linked_in = is_linked_in,
    .find_compiler_stubs = find_launch_stubs,
};
