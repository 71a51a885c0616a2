#include "runtimes/runtime.h"

const lc_runtime lc_native_runtime = {.name = "native code"};
