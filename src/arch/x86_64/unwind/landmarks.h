/* Code that is known by its bytes: calls, and the C library's stubs that begin or join stacks. Signal-safe. */
#ifndef LC_ARCH_X86_64_UNWIND_LANDMARKS_H
#define LC_ARCH_X86_64_UNWIND_LANDMARKS_H

#include "unwind/unwind.h"

/* Whether a call ends at `pc`. `callee`, unless NULL, gets its target, or 0 for a call through a pointer or a PLT. */
bool lc_call_before(const lc_memory_window *text, uint64_t pc, uint64_t *callee);

bool lc_is_signal_return(const lc_memory_window *text, uint64_t pc);

/* The entry point of a program, or of the loader, under which constructors run. Older glibc gives them no tables. */
bool lc_is_in_entry_point(const lc_memory_window *text, uint64_t pc);

/* Where a function started by makecontext returns. Its unwind entry does not say that it is a root. */
bool lc_is_in_context_start(const lc_memory_window *text, uint64_t pc);

#endif
