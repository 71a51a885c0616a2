#include "runtimes/runtime.h"

const lc_runtime lc_julia_runtime = {
    .name = "Julia",
    .library = "libjulia-internal",
    .installed_libraries = "libjulia",
    .variable = "ENABLE_GDBLISTENER=1", /* has it put its JIT objects on GDB's list */
    .kept_option = "--worker",          /* nothing else tells a worker from its master */
    .output_option = "--output-ji",     /* the path names the package that is being precompiled */
    .tracy_wait_variable = "JULIA_WAIT_FOR_TRACY",
    .zone_switches_variable = "JULIA_TIMING_SUBSYSTEMS",
};
