/* Names for the code that a JIT has generated in one process, from its perf map and its jitdump. Both files are
   followed as they grow. Times are in ns on CLOCK_MONOTONIC. Nothing here fails. */
#ifndef LC_SYMBOL_JIT_JIT_SYMBOLS_H
#define LC_SYMBOL_JIT_JIT_SYMBOLS_H

#include <sys/types.h>

#include "symbol/symbolizer.h"
#include "wire/method.h"

typedef struct lc_jit_symbols lc_jit_symbols;

/* `seen_at` is when the process was known to be running, in ns since 1970. The profile must outlive the result. */
lc_jit_symbols *lc_jit_symbols_open(lc_profile *profile, pid_t pid, int64_t seen_at);
/* Leaves a hint in the profile if generated code went without names. */
void lc_jit_symbols_close(lc_jit_symbols *generated);

/* For a JIT that tells the agent of its code, and writes no file. */
void lc_jit_symbols_add(lc_jit_symbols *generated, const lc_wire_method *method);

/* Has the next call of lc_jit_symbols_advance look at the files, however lately it did. */
void lc_jit_symbols_refresh(lc_jit_symbols *generated);
/* Brings the names up to a sample's time. True if an address may have come to mean something else. */
bool lc_jit_symbols_advance(lc_jit_symbols *generated, int64_t time);
/* Whether the address, which ran at the time of the last advance, may yet get a name or a better one. */
bool lc_jit_symbols_may_come(const lc_jit_symbols *generated, uint64_t address);
/* Empty if it has no name. The frame holds until the next call. */
lc_inline_stack lc_jit_symbols_locate(lc_jit_symbols *generated, uint64_t address);
/* It has no graph unless the JIT has told of its lines. The graph holds until the names next change. */
lc_function_code lc_jit_symbols_code_at(const lc_jit_symbols *generated, uint64_t address);

#endif
