/* Atomic steps that C11 lacks, or that cost less while the process has one thread. Signal-safe. */
#ifndef LC_ARCH_X86_64_ATOMICS_H
#define LC_ARCH_X86_64_ATOMICS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/support/compiler.h"

/* glibc has had this since 2.32. */
extern char __libc_single_threaded __attribute__((weak));

static inline bool lc_is_only_thread(void) {
    return LC_LIKELY(&__libc_single_threaded && __libc_single_threaded);
}

/* Sets the word to 0 if it holds `expected`, and says whether it did. One instruction keeps signal handlers out. */
static inline bool lc_clear_if_equal(_Atomic uint64_t *word, uint64_t expected) {
    if (!lc_is_only_thread()) return atomic_compare_exchange_strong(word, &expected, 0);
    bool was_equal;
    __asm__ volatile("cmpxchgq %3, %1" : "=@ccz"(was_equal), "+m"(*word), "+a"(expected) : "r"(UINT64_C(0)) : "memory");
    return was_equal;
}

typedef struct {
    _Alignas(64) _Atomic int64_t first;
    _Atomic int64_t second;
} lc_word_pair;

/* Compares and exchanges both words in one step, which gcc would leave to libatomic. */
static inline bool lc_replace_pair(lc_word_pair *pair, int64_t first, int64_t second, int64_t new_first,
                                   int64_t new_second) {
    bool was_equal;
    __asm__ volatile("lock cmpxchg16b %1"
                     : "=@ccz"(was_equal), "+m"(*pair), "+a"(first), "+d"(second)
                     : "b"(new_first), "c"(new_second)
                     : "memory");
    return was_equal;
}

#endif
