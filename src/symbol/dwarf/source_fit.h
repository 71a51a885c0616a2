/* Whether a text can be the one that a unit was compiled from, where the compiler left no checksum. The debug
   information puts each function and statement at a line and a column, and after an edit that moves lines, some of
   those fall on blank lines, comments or the middle of a word. An edit within a line is seldom seen. */
#ifndef LC_SYMBOL_DWARF_SOURCE_FIT_H
#define LC_SYMBOL_DWARF_SOURCE_FIT_H

#include "base/strings.h"
#include "symbol/dwarf/units.h"

/* True also where nothing can be told. The unit's routines must have been indexed, and the text is terminated. */
bool lc_source_fits(lc_units *units, lc_unit *unit, const char *path, lc_text text);

#endif
