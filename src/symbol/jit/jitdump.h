/* The records of a jitdump file, as Linux's tools/perf/Documentation/jitdump-specification.txt has them. */
#ifndef LC_SYMBOL_JIT_JITDUMP_H
#define LC_SYMBOL_JIT_JITDUMP_H

#include "symbol/jit/code_table.h"

/* Zeroed to start with. Times are in ns on CLOCK_MONOTONIC. */
typedef struct {
    int64_t latest; /* the caller's: when it read the bytes. A record that claims to be later has some other clock. */
    bool started;
    bool finished; /* it was closed, or is not a jitdump of this machine, or cannot be followed any further */
    bool ahead;    /* the last call stopped at a record from later on, so all before that is known */
    uint64_t line_bias;
    uint64_t lines_start; /* the code that `lines` are for, which a later record loads */
    lc_piece_lines lines;
} lc_jitdump;

/* Applies the whole records up to `time`, and returns the number of bytes that they take. */
size_t lc_jitdump_read(lc_jitdump *dump, lc_piece_table *table, const char *bytes, size_t length, int64_t time);
void lc_jitdump_free(lc_jitdump *dump);

#endif
