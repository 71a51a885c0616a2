/* Asking the kernel whether memory can be touched, so that we never find out by a fault. Signal-safe; changes errno. */
#ifndef LC_AGENT_SUPPORT_PROBE_H
#define LC_AGENT_SUPPORT_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"

static inline void *lc_pointer_to(uint64_t address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): addresses are what a profiler handles */
}

bool lc_is_readable(uint64_t address, size_t length);
bool lc_is_writable(uint64_t address);

#endif
