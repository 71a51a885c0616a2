/* OpenMP, and with it OpenBLAS, whose pool of threads works in the same way. */
#include "runtimes/runtime.h"

const lc_runtime lc_openmp_runtime = {.name = "OpenMP"};
