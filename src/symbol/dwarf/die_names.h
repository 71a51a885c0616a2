/* The names of native functions, from their DIEs. */
#ifndef LC_SYMBOL_DWARF_DIE_NAMES_H
#define LC_SYMBOL_DWARF_DIE_NAMES_H

#include "symbol/demangle/names.h"
#include "symbol/dwarf/units.h"

/* NULL where there is none. */
const char *lc_die_linkage_name(Dwarf_Die *die);

lc_language lc_die_language(Dwarf_Die *die);

/* The DIE that an inlined call or a clone is a copy of, or else the same one. */
Dwarf_Die lc_die_origin(Dwarf_Die die);
/* For the body of an OpenMP region, the function in which it was written. For any other, the same one. */
Dwarf_Die lc_die_author(lc_units *units, Dwarf_Die die);

/* Leaves the name empty if the DIE has none. */
void lc_name_from_die(lc_name *name, lc_units *units, Dwarf_Die *die, lc_language language);

#endif
