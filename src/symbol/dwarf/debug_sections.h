/* Makes a file's debug sections ready for libdw: decompressed, relocated, and only those that names and lines need. */
#ifndef LC_SYMBOL_DWARF_DEBUG_SECTIONS_H
#define LC_SYMBOL_DWARF_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "symbol/elf/elf_file.h"

bool lc_has_debug_sections(const lc_elf *file);

/* The caller ends the result with dwarf_end before closing the file. The error is a clause about the file. */
Dwarf *lc_open_debug_sections(lc_elf *file, lc_error *error);

#endif
