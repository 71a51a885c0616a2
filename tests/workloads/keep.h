/* For programs whose true allocations are known. */
#ifndef KEEP_H
#define KEEP_H

#include "burn.h"

/* Stops the compiler from leaving an allocation out. */
INLINE void *keep(void *block) {
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

#define CHURN(times, size)                                                                                             \
    for (long left_ = (times); left_ > 0; left_--) free(keep(malloc(size)))

#endif
