#include "runtimes/runtime.h"

const lc_runtime lc_cuda_runtime = {.name = "CUDA"};
