#include "record/build/pools.h"

#include <string.h>

#include "query/causes/classifier.h"
#include "query/filter/mine.h"

lc_origin_kind lc_pool_run_by(const lc_profile *profile, lc_inline_stack place) {
    if (!place.count) return LC_ORIGIN_TASK;
    const lc_function *function = lc_frame_function(profile, place.frames[0]);
    const lc_runtime_rules *runtime = lc_runtime_of_library(lc_profile_text(profile, function->binary));
    bool collects = runtime && runtime->collector &&
                    lc_matches_any(runtime->collector->thread_routines, lc_profile_text(profile, function->name));
    return collects ? LC_ORIGIN_GC : LC_ORIGIN_TASK;
}

static bool is_pool_code(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    const char *binary = lc_base_name(lc_profile_text(profile, function->binary));
    const char *name = lc_profile_text(profile, function->name);
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, pool_binaries)
        for (const char *const *start = lc_rules_of[id]->pool_binaries; *start; start++)
            if (lc_starts_with(binary, *start)) return true;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, pool_functions)
        for (const char *const *part = lc_rules_of[id]->pool_functions; *part; part++)
            if (strcasestr(name, *part)) return true;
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
