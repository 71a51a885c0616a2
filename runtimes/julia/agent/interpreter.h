/* Reading the line that Julia's interpreter is on. This is all that the agent knows of Julia's private structures, and
   it knows them for certain versions only. Signal-safe: no value, however wrong, makes it fault. */
#ifndef LC_RUNTIMES_JULIA_AGENT_INTERPRETER_H
#define LC_RUNTIMES_JULIA_AGENT_INTERPRETER_H

#include "runtimes/julia/agent/places.h"

/* The interpreter's state lies within this many bytes below its GC frame. */
enum { LC_INTERPRETER_STATE_BYTES = 72 };

bool lc_julia_is_known(void);

/* Where a thread's interpreted frames were found to be, and on which of its walks. */
typedef struct {
    uint64_t walks;
    struct lc_cached_place {
        uint64_t key, place, walk;
    } places[64];
} lc_interpreted_cache;

/* The place of the interpreted code that owns a GC frame, or 0. The bytes of its state must be readable. */
uint64_t lc_interpreted_place(const lc_agent_thread *thread, lc_interpreted_cache *cache, uint64_t gc_frame);

/* Sets the file and line from an expression that begins with a position, as the statements of a file do. The
   expression is a live object, and the version of Julia is known. */
void lc_read_first_position(const void *expression, lc_place *place);

/* The text of the symbol that a Vector{Any} begins with, or NULL. */
const char *lc_first_symbol_in(const void *vector);

extern const lc_hook lc_julia_interpreter_hooks[];

#endif
