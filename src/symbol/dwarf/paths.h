/* The paths of source files. */
#ifndef LC_SYMBOL_DWARF_PATHS_H
#define LC_SYMBOL_DWARF_PATHS_H

#include "base/memory.h"

/* The folded path of a file in a line table, given the folder in which its unit was compiled, or NULL. */
const char *lc_source_path(lc_arena *arena, const char *folder, const char *file);

#endif
