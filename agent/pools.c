#include "agent/pools.h"

#include "agent/origins.h"
#include "agent/x86_64/caller.h"

/* Every way in which gcc, gfortran, clang and Intel's compilers open a parallel region. */
#define REGION_OPENERS(X)                                                                                              \
    X(GOMP_parallel)                                                                                                   \
    X(GOMP_parallel_start)                                                                                             \
    X(GOMP_parallel_sections)                                                                                          \
    X(GOMP_parallel_reductions)                                                                                        \
    X(GOMP_parallel_loop_static)                                                                                       \
    X(GOMP_parallel_loop_dynamic)                                                                                      \
    X(GOMP_parallel_loop_guided)                                                                                       \
    X(GOMP_parallel_loop_runtime)                                                                                      \
    X(GOMP_parallel_loop_nonmonotonic_dynamic)                                                                         \
    X(GOMP_parallel_loop_nonmonotonic_guided)                                                                          \
    X(GOMP_parallel_loop_nonmonotonic_runtime)                                                                         \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)                                                                   \
    X(__kmpc_fork_call)

static lc_original nesting_level;

/* A region inside another is nearly always run by one thread, and must not take the outer one's workers. */
__attribute__((used)) static void before_region(const lc_original *opener) {
    if (!nesting_level.function || ((int (*)(void))nesting_level.function)() == 0)
        lc_origin_of_pool_is_here(LC_ORIGIN_OPENMP, (uintptr_t)opener->variable);
}

__attribute__((used)) static void before_blas(const lc_original *dispatcher) {
    lc_origin_of_pool_is_here(LC_ORIGIN_BLAS, (uintptr_t)dispatcher->variable);
}

#define DEFINE_REGION_HOOK(name) LC_DEFINE_HOOK_BEFORE(name, before_region)
REGION_OPENERS(DEFINE_REGION_HOOK)
LC_DEFINE_HOOK_BEFORE(exec_blas_async, before_blas)

#define ROW(function) {.name = #function, .replacement = hooked_##function, .original = &original_##function},

const lc_hook lc_pool_hooks[] = {
    {.name = "omp_get_level", .original = &nesting_level},
    REGION_OPENERS(ROW) ROW(exec_blas_async){0},
};
