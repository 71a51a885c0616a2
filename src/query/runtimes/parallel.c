/* OpenMP, BLAS and MPI. Distributions strip them, so only exported names and the binaries' own can be relied on. */
#include "query/runtimes/runtime.h"

const lc_sign lc_parallel_signs[] = {
    {LC_CAUSE_LOCK, LC_REACH_CALLEES,
     .functions = "GOMP_critical_* GOMP_atomic_* GOMP_ordered_* omp_set_*lock* omp_unset_*lock* __kmpc_critical* "
                  "__kmpc_end_critical __kmpc_ordered"},
    /* Whatever an OpenMP runtime does for long by itself is waiting. A barrier also runs the program's tasks. */
    {LC_CAUSE_SPIN, LC_REACH_SELF, .functions = "blas_thread_server gomp_*barrier_wait* do_spin",
     .binaries = "libgomp* libomp.* libomp-* libiomp5*"},
    {LC_CAUSE_SPIN, LC_REACH_CALLEES,
     .functions = "exec_blas_async_wait *MPI_Wait* *MPI_Barrier *MPI_Probe *MPI_Test* opal_progress "
                  "ompi_request_default_wait* ompi_sync_wait_mt MPIR_Wait* MPID*rogress* ucp_worker_progress"},
    {0},
};

const lc_sign lc_pool_server_sign = {LC_CAUSE_SPIN, LC_REACH_SELF, .binaries = "libopenblas* libscipy_openblas*"};
