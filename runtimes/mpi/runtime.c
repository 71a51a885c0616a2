#include "runtimes/runtime.h"

const lc_runtime lc_mpi_runtime = {.name = "MPI"};
