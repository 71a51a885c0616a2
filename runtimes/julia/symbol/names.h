/* From the names that Julia's compiler gives methods, closures and wrappers to the names that authors wrote. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_NAMES_H
#define LC_RUNTIMES_JULIA_SYMBOL_NAMES_H

#include "symbol/demangle/names.h"

/* From the name in DWARF. */
void lc_name_from_julia(lc_name *name, const char *text);
/* Adds the name that DWARF would have had to `text`. False if the symbol is not that of a Julia method. */
bool lc_julia_name_in_symbol(const char *symbol, lc_buffer *text);
/* Whether it is the symbol of a wrapper or stub that Julia's compiler made. */
bool lc_is_julia_glue(const char *symbol);

#endif
