/* Decides who called a frame: checks what its rule gives, and recovers where that is not credible. Signal-safe. */
#ifndef LC_ARCH_X86_64_UNWIND_CALLER_H
#define LC_ARCH_X86_64_UNWIND_CALLER_H

#include "unwind/step.h"

typedef enum { LC_CALLER_FOUND, LC_CALLER_NONE, LC_CALLER_LOST } lc_caller_search;

/* LC_CALLER_NONE means that the frame is a root. */
lc_caller_search lc_find_caller(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_unwind_frame *caller);

#endif
