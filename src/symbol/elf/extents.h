/* Where functions start and end, which the unwind tables still tell when symbols have been stripped. */
#ifndef LC_SYMBOL_ELF_EXTENTS_H
#define LC_SYMBOL_ELF_EXTENTS_H

#include "symbol/elf/elf_file.h"
#include "symbol/ranges.h"

/* Adds a range for each entry of .eh_frame, and sorts them. */
void lc_read_extents(const lc_elf *file, lc_ranges *extents);

#endif
