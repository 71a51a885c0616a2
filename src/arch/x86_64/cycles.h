/* The processor's cycle counter, which is read in half the time that a clock is. Signal-safe. */
#ifndef LC_ARCH_X86_64_CYCLES_H
#define LC_ARCH_X86_64_CYCLES_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

static inline uint64_t lc_cycles(void) {
    return __builtin_ia32_rdtsc();
}

/* Whether it runs at one rate in every power state. */
static inline bool lc_cycles_are_steady(void) {
    enum { INVARIANT_COUNTER = 1 << 8 };
    unsigned unused, features;
    return __get_cpuid(0x80000007, &unused, &unused, &unused, &features) && features & INVARIANT_COUNTER;
}

#endif
