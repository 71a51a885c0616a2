#include "runtimes/symbol.h"

#define DECLARE(name) extern const lc_runtime_symbols lc_##name##_symbols;
LC_EACH_RUNTIME_SYMBOL(DECLARE)

#define ROW(name) [LC_RUNTIME_##name] = &lc_##name##_symbols,
const lc_runtime_symbols *const lc_symbols_of[LC_RUNTIME_COUNT] = {LC_EACH_RUNTIME_SYMBOL(ROW)};
