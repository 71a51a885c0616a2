/* The OpenMP libraries of GCC, LLVM and Intel, and the thread pools of OpenBLAS, MKL and BLIS.
   Distributions strip these libraries, so only exported names and the binaries' own can be relied on. */
#include "runtimes/rules.h"

static const lc_cause_rule causes[] = {
    {LC_CAUSE_LOCK, LC_REACH_CALLEES,
     .functions = "GOMP_critical_* GOMP_atomic_* GOMP_ordered_* omp_set_*lock* omp_unset_*lock* __kmpc_critical* "
                  "__kmpc_end_critical __kmpc_ordered"},
    /* Handing out chunks is work, though LLVM's code for it has a spin lock inlined. */
    {LC_CAUSE_NONE, LC_REACH_CALLEES, .functions = "__kmpc_dispatch_next*"},
    /* An OpenMP runtime is waiting, unless its frames have LC_FRAME_NEVER_SPINS. A barrier also runs the program's
       tasks. */
    {LC_CAUSE_SPIN, LC_REACH_SELF, .functions = "blas_thread_server gomp_*barrier_wait* do_spin",
     .binaries = "libgomp* libomp.* libomp-* libiomp5*"},
    {LC_CAUSE_SPIN, LC_REACH_CALLEES, .functions = "exec_blas_async_wait"},
    {0},
};

static const lc_cause_rule pool_server = {LC_CAUSE_SPIN, LC_REACH_SELF, .binaries = "libopenblas* libscipy_openblas*"};

static const lc_idle_rule idle_frames[] = {
    {"libgomp", LC_BARRIER_FRAME, LC_IDLE_NEVER},
    {"libgomp", "", LC_IDLE_POOL | LC_IDLE_SPINS},
    {"libomp", "", LC_IDLE_POOL | LC_IDLE_SPINS},
    {"libiomp", "", LC_IDLE_POOL | LC_IDLE_SPINS},
    {"libopenblas", "", LC_IDLE_POOL},
    {"libscipy_openblas", "", LC_IDLE_POOL},
    {"libmkl", "", LC_IDLE_POOL},
    {"libblis", "", LC_IDLE_POOL},
    {0},
};

static const lc_fork_join_rule fork_joins[] = {
    {"GOMP_parallel* __kmpc_fork_call",
     "Add schedule(dynamic, N), with an N that makes about twenty pieces for each thread.",
     "Set OMP_NUM_THREADS to the number of cores, and do not nest parallel regions.", false},
    {"*exec_blas *exec_blas64_ *exec_blas_64 *exec_blas_async*", NULL,
     "Give BLAS fewer threads, and one inside a parallel loop, as with OPENBLAS_NUM_THREADS=1.", true},
    {0},
};

const lc_runtime_rules lc_openmp_rules = {
    .runtime = &lc_openmp_runtime,
    .causes = causes,
    .idle_frames = idle_frames,
    .fork_joins = fork_joins,
    .round_dealers = "GOMP_loop_* __kmpc_dispatch_*",
    .pool_server = &pool_server,
    .pool_binaries = (const char *const[]){"libgomp", "libomp", "libiomp", "libopenblas", "libscipy_openblas", "libmkl",
                                           "libblis", NULL},
    .pool_functions = (const char *const[]){"gomp_team_start", "__kmp_", "blas_thread_init", NULL},
};
