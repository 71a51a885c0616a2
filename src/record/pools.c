#include "record/pools.h"

#include <string.h>

/* Distributions strip these libraries, so any thread that starts in one is its worker. */
static const struct {
    const char *binary, *function; /* how the one starts, and what the other holds */
    lc_origin_kind kind;
} pools[] = {
    {"libgomp", "", LC_ORIGIN_OPENMP},         {"libomp", "", LC_ORIGIN_OPENMP},
    {"libiomp", "", LC_ORIGIN_OPENMP},         {"libopenblas", "", LC_ORIGIN_BLAS},
    {"libscipy_openblas", "", LC_ORIGIN_BLAS}, {"libjulia-internal", "gc_", LC_ORIGIN_GC},
};

lc_origin_kind lc_pool_run_by(const lc_profile *profile, lc_location place) {
    if (!place.count) return LC_ORIGIN_TASK;
    const lc_function *function = lc_frame_function(profile, place.frames[0]);
    const char *binary = lc_base_name(lc_profile_text(profile, function->binary));
    for (size_t i = 0; i < LC_COUNT_OF(pools); i++)
        if (lc_starts_with(binary, pools[i].binary) &&
            strstr(lc_profile_text(profile, function->name), pools[i].function))
            return pools[i].kind;
    return LC_ORIGIN_TASK;
}
