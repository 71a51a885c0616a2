/* Gives a stack that was walked from outside its top-level Julia statements, as the agent does from inside: each frame
   of the interpreter is replaced by an address that stands for the line that it is on. */
#ifndef LC_RECORD_OUTSIDE_JULIA_STATEMENTS_H
#define LC_RECORD_OUTSIDE_JULIA_STATEMENTS_H

#include "base/map.h"
#include "record/outside/walk/feed.h"
#include "runtimes/julia/symbol/process/process.h"
#include "unwind/memory.h"

/* For one program image. Zeroed, apart from the first two fields, to start with. */
typedef struct {
    pid_t pid;
    lc_feed *feed;
    uint64_t runtime_start, runtime_size; /* of libjulia-internal's code, once a stack has run through it */
    lc_julia_process *julia;
    lc_map misses; /* by return address: how many of its frames in a row had no state of the interpreter */
    lc_map announced;
    lc_julia_interpreted found;
} lc_julia_statement_reader;

/* Frames are innermost first, each with its stack pointer. `copy` is the stack as it was at the sample, or NULL to read
   it from the process. */
void lc_show_julia_statements(lc_julia_statement_reader *reader, uint64_t *frames, const uint64_t *stack_pointers,
                              uint32_t count, const lc_memory_window *copy);
/* Leaves it as new, for the next image. */
void lc_julia_statement_reader_reset(lc_julia_statement_reader *reader);

#endif
