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

/* The bindings of other languages go on to these functions of C. */
static const char *call_between_ranks(const char *function) {
    static const char *const starts[] = {
        "Send",     "Ssend",     "Rsend",   "Bsend",     "Isend",     "Issend",   "Recv",     "Mrecv",      "Irecv",
        "Probe",    "Iprobe",    "Mprobe",  "Improbe",   "Start",     "Wait",     "Test",     "Barrier",    "Bcast",
        "Reduce",   "Allreduce", "Gather",  "Allgather", "Scatter",   "Alltoall", "Scan",     "Exscan",     "Neighbor_",
        "Ibarrier", "Ibcast",    "Ireduce", "Iall",      "Win_fence", "Win_wait", "Comm_dup", "Comm_split",
    };
    const char *name = function + (*function == 'P');
    if (!lc_starts_with(name, "MPI_") || strcmp(name, "MPI_Reduce_local") == 0) return NULL;
    for (size_t i = 0; i < LC_COUNT_OF(starts); i++)
        if (lc_starts_with(name + strlen("MPI_"), starts[i])) return name;
    return NULL;
}

const lc_runtime_rules lc_mpi_rules = {
    .runtime = &lc_mpi_runtime,
    .causes = causes,
    .idle_frames = idle_frames,
    .pool_binaries = (const char *const[]){"libpmix", "libopen-", "libucs", NULL},
    .call_between_ranks = call_between_ranks,
    .launchers = (const char *const[]){"mpirun", "mpiexec", "srun", "prterun", NULL},
};
