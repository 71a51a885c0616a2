/* OpenMP's part in a recording. */
#include "runtimes/openmp/record/call_lines.h"
#include "runtimes/openmp/record/sharing.h"
#include "runtimes/record.h"
#include "runtimes/rules.h"

static const lc_threading_runtime threading = {
    .binaries = "libgomp* libomp.* libomp-* libiomp5*",
    .entries = "GOMP_* omp_* __kmpc_* " LC_BARRIER_FRAME,
    .barrier = "GOMP_barrier",
    .frames_of_call = lc_openmp_frames_of_call,
    .sharing_at = lc_openmp_sharing_at,
};

const lc_runtime_recorder lc_openmp_recorder = {.threading = &threading};
