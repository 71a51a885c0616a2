/* Finds the file that holds a binary's debug information, on this machine only. A file that is in the right place
   and cannot be used gets a note in the profile. The caller frees `found` with lc_elf_free. */
#ifndef LC_SYMBOL_ELF_DEBUG_FILE_H
#define LC_SYMBOL_ELF_DEBUG_FILE_H

#include <elfutils/libdw.h>

#include "model/profile.h"
#include "symbol/elf/elf_file.h"

/* By build ID, then by .gnu_debuglink. The binary itself need not be open. */
bool lc_find_debug_file(lc_profile *profile, const lc_elf *binary, lc_text build_id, lc_elf *found);

/* The file into which dwz moved what `dwarf`, read from `owner`, has in common with others. */
bool lc_find_common_debug_file(lc_profile *profile, const lc_elf *owner, Dwarf *dwarf, lc_elf *found);

#endif
