/* Open MPI, MPICH, and the libraries that they send messages with.
   Distributions strip these libraries, so only exported names and the binaries' own can be relied on. */
#include "runtimes/rules.h"

static const lc_cause_rule causes[] = {
    {LC_CAUSE_SPIN, LC_REACH_CALLEES,
     .functions = "*MPI_Wait* *MPI_Barrier *MPI_Probe *MPI_Test* opal_progress ompi_request_default_wait* "
                  "ompi_sync_wait_mt MPIR_Wait* MPID*rogress* ucp_worker_progress"},
    {0},
};

static const lc_idle_rule idle_frames[] = {
    {"libopen-pal", "", LC_IDLE_POOL},
    {"libpmix", "", LC_IDLE_POOL},
    {0},
};

const lc_runtime_rules lc_mpi_rules = {
    .runtime = &lc_mpi_runtime,
    .causes = causes,
    .idle_frames = idle_frames,
    .pool_binaries = (const char *const[]){"libpmix", "libopen-", "libucs", NULL},
    .launchers = (const char *const[]){"mpirun", "mpiexec", "srun", "prterun", NULL},
};
