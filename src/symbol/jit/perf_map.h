/* The text of a perf map: lines of "START SIZE name", as Linux's tools/perf/Documentation/jit-interface.txt has it. */
#ifndef LC_SYMBOL_JIT_PERF_MAP_H
#define LC_SYMBOL_JIT_PERF_MAP_H

#include "symbol/jit/code_table.h"

/* Adds the whole lines, skipping those that are malformed, and returns the number of bytes that they take. */
size_t lc_perf_map_read(lc_piece_table *table, const char *bytes, size_t length);

#endif
