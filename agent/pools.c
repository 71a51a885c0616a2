#include "agent/pools.h"

#include "agent/origins.h"
#include "agent/x86_64/caller.h"

/* Every way in which gcc and gfortran open a parallel region. */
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
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

static lc_original nesting_level;

/* A region inside another is nearly always run by one thread, and must not take the outer one's workers. */
__attribute__((used)) static void before_region(const lc_original *opener, uint64_t region) {
    if (!nesting_level.function || ((int (*)(void))nesting_level.function)() == 0)
        lc_origin_of_pool_is_here(LC_ORIGIN_OPENMP, (lc_handover){(uintptr_t)opener->variable, region});
}

/* As clang and Intel's compilers open one. */
__attribute__((used)) static void before_fork_call(const lc_original *opener) {
    before_region(opener, 0);
}

__attribute__((used)) static void before_blas(const lc_original *dispatcher) {
    lc_origin_of_pool_is_here(LC_ORIGIN_BLAS, (lc_handover){.callee = (uintptr_t)dispatcher->variable});
}

#define DEFINE_REGION_HOOK(name) LC_DEFINE_HOOK_BEFORE(name, before_region)
REGION_OPENERS(DEFINE_REGION_HOOK)
LC_DEFINE_HOOK_BEFORE(__kmpc_fork_call, before_fork_call)
LC_DEFINE_HOOK_BEFORE(exec_blas_async, before_blas)

const lc_hook lc_pool_hooks[] = {
    {.name = "omp_get_level", .original = &nesting_level},
    REGION_OPENERS(LC_HOOK_ROW) LC_HOOK_ROW(__kmpc_fork_call) LC_HOOK_ROW(exec_blas_async){0},
};
