/* Finds where a Julia method or closure starts by reading its source, since Julia's debug information does not say.
   Portable. */
#ifndef LC_RUNTIMES_JULIA_RULES_FUNCTION_START_H
#define LC_RUNTIMES_JULIA_RULES_FUNCTION_START_H

#include "base/lines.h"

/* `line` is one of the source's, and lies in the function. Gives 0 if no definition is found. */
uint32_t lc_julia_function_start(const lc_lines *source, uint32_t line, const char *function);

#endif
