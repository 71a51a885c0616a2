/* What nvcc and clang put into a CUDA program's own binary. */
#include <stdio.h>
#include <string.h>

#include "query/runtimes/runtime.h"

#define STUB_MARK "__device_stub_"

bool lc_is_cuda_runtime(const char *function) {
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

bool *lc_find_launch_stubs(const lc_profile *profile) {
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
