/* Reading the line that Julia's interpreter is on. The layout of its state is asked of the running Julia, and what is
   read is checked against Julia's types. Signal-safe: no value, however wrong, makes it fault. It changes errno. */
#ifndef LC_RUNTIMES_JULIA_AGENT_INTERPRETER_H
#define LC_RUNTIMES_JULIA_AGENT_INTERPRETER_H

#include "runtimes/julia/agent/places.h"

/* Where a thread's interpreted frames were found to be, and on which of its walks. */
typedef struct {
    uint64_t walks;
    struct lc_cached_place {
        uint64_t key, place, walk;
    } places[64];
} lc_interpreted_cache;

/* Sets the place of the interpreted code that owns a GC frame, or 0 if it has none yet. False if it runs code whose
   line cannot be read. */
bool lc_find_interpreted_place(const lc_agent_thread *thread, lc_interleaving *in, lc_interpreted_cache *cache,
                               uint64_t gc_frame, uint64_t *place);

/* Whether lc_read_first_position understands this Julia's expressions. */
bool lc_expressions_are_readable(void);

/* Sets the file and line from an expression that begins with a position, as the statements of a file do. */
void lc_read_first_position(uint64_t expression, lc_place *place);

extern const lc_hook lc_julia_interpreter_hooks[];

#endif
