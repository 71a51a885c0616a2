/* The system calls that machine code makes by the instruction itself, where no hook of libc would see them.
   Signal-safe, and it makes no system call. */
#ifndef LC_ARCH_INLINE_CALLS_H
#define LC_ARCH_INLINE_CALLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool any;     /* also one whose number is in a variable */
    bool seccomp; /* also by prctl */
    bool prctl, sigaltstack, clone;
} lc_inline_calls;

/* Adds those that the code seems to make, as a compiler writes inline assembly. */
void lc_add_inline_calls(const char *code, size_t size, lc_inline_calls *found);

#endif
