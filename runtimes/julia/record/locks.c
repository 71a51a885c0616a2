#include "runtimes/julia/record/locks.h"

#include <string.h>

#include "query/filter/mine.h"

static bool is_in(const lc_profile *profile, lc_frame_id frame, const char *function, const char *file) {
    return strcmp(lc_profile_text(profile, lc_frame_function(profile, frame)->name), function) == 0 &&
           strcmp(lc_base_name(lc_profile_text(profile, profile->frames.items[frame].file)), file) == 0;
}

/* A SpinLock that is free is taken in `trylock`. One that is not keeps its waiter in the pause of `lock` itself. */
lc_lock_kind lc_julia_lock_in(const lc_profile *profile, lc_stack_id stack) {
    bool spins = is_in(profile, profile->stacks.items[stack].frame, "lock", "locks-mt.jl");
    for (; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame_id frame = profile->stacks.items[stack].frame;
        if (is_in(profile, frame, "slowlock", "lock.jl")) return LC_QUEUED_LOCK;
        if (lc_frame_is_mine(profile, frame) || profile->frames.items[frame].flags & LC_FRAME_CONTINUES) break;
    }
    return spins ? LC_SPIN_LOCK : LC_NO_LOCK;
}
