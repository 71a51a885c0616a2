#include "runtimes/runtime.h"

const lc_runtime lc_go_runtime = {
    .name = "Go",
    .why_agent_stays_out = "is a Go program, whose runtime manages threads and signals itself",
};
