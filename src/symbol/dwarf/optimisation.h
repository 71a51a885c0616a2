/* Whether a function was compiled without optimisation. */
#ifndef LC_SYMBOL_DWARF_OPTIMISATION_H
#define LC_SYMBOL_DWARF_OPTIMISATION_H

#include "symbol/dwarf/units.h"

/* False where the debug information does not tell. */
bool lc_dwarf_shows_unoptimised(lc_units *units, uint64_t address);

#endif
