#include "record/build/pools.h"

#include <string.h>

#include "query/mine.h"

/* How their files' names start. The loader is here for the threads that a library starts as it is loaded. */
static const char *const pool_binaries[] = {
    "ld-linux", "ld-2",    "libjulia", "libgomp", "libomp",      "libiomp",     "libopenblas", "libscipy_openblas",
    "libmkl",   "libblis", "libtbb",   "libuv",   "libcuda.",    "libnvidia",   "libpocl",     "libjvm",
    "libnode",  "libpmix", "libopen-", "libucs",  "libjemalloc", "libmimalloc", "libtcmalloc", "libdispatch",
};

/* Parts of names, in either case, for the pools that are linked into a program or are its own. */
static const char *const pool_functions[] = {
    "threadpool",
    "thread_pool",
    "rayon_core::",
    "tokio::runtime",
    "tbb::",
    "gomp_team_start",
    "__kmp_",
    "blas_thread_init",
    "_cgo_",
    "uv__work_submit",
    "node::NodePlatform",
    "WorkerThreadsTaskRunner",
    "background_thread_create",
};

lc_origin_kind lc_pool_run_by(const lc_profile *profile, lc_inline_stack place) {
    if (!place.count) return LC_ORIGIN_TASK;
    const lc_function *function = lc_frame_function(profile, place.frames[0]);
    bool collects = lc_starts_with(lc_base_name(lc_profile_text(profile, function->binary)), "libjulia-internal") &&
                    strstr(lc_profile_text(profile, function->name), "gc_");
    return collects ? LC_ORIGIN_GC : LC_ORIGIN_TASK;
}

static bool is_pool_code(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    const char *binary = lc_base_name(lc_profile_text(profile, function->binary));
    const char *name = lc_profile_text(profile, function->name);
    for (size_t i = 0; i < LC_COUNT_OF(pool_binaries); i++)
        if (lc_starts_with(binary, pool_binaries[i])) return true;
    for (size_t i = 0; i < LC_COUNT_OF(pool_functions); i++)
        if (strcasestr(name, pool_functions[i])) return true;
    return false;
}

/* Only the frames up to the user's innermost count: a job that runs in a pool may start a thread of its own. */
bool lc_starts_pool(const lc_profile *profile, lc_stack_id stack) {
    for (; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame_id frame = profile->stacks.items[stack].frame;
        if (is_pool_code(profile, frame)) return true;
        if (lc_frame_is_mine(profile, frame) || profile->frames.items[frame].flags & LC_FRAME_CONTINUES) break;
    }
    return false;
}
