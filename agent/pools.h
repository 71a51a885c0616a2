/* Where work is handed to the threads of OpenMP and OpenBLAS. */
#ifndef LC_AGENT_POOLS_H
#define LC_AGENT_POOLS_H

#include "agent/hook.h"

extern const lc_hook lc_pool_hooks[];

#endif
