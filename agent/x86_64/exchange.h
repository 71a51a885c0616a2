/* An atomic step that costs less while the process has one thread. Signal-safe. */
#ifndef LC_AGENT_X86_64_EXCHANGE_H
#define LC_AGENT_X86_64_EXCHANGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/rarely.h"

/* glibc has had this since 2.32. */
extern char __libc_single_threaded __attribute__((weak));

static inline bool lc_is_only_thread(void) {
    return LC_MOSTLY(&__libc_single_threaded && __libc_single_threaded);
}

/* Sets the word to 0 if it holds `expected`, and says whether it did. One instruction keeps signal handlers out. */
static inline bool lc_clear_if_equal(_Atomic uint64_t *word, uint64_t expected) {
    if (!lc_is_only_thread()) return atomic_compare_exchange_strong(word, &expected, 0);
    bool was_equal;
    __asm__ volatile("cmpxchgq %3, %1" : "=@ccz"(was_equal), "+m"(*word), "+a"(expected) : "r"(UINT64_C(0)) : "memory");
    return was_equal;
}

#endif
