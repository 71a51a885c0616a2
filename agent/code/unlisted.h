/* Code from an ELF file that the loader's list does not lead to: a library whose base address is not 0, one in another
   namespace of dlmopen, or a file that the program mapped by hand. Signal-safe. */
#ifndef LC_AGENT_CODE_UNLISTED_H
#define LC_AGENT_CODE_UNLISTED_H

#include <limits.h>

#include "agent/code/loaded_elf.h"

/* Asks the kernel, for a small share of the time at most, so it may fail now and succeed later. `path` is scratch. */
bool lc_unlisted_find(uint64_t address, lc_loaded_elf *elf, lc_unwind_code *code, char path[PATH_MAX]);

/* Changes when the code is unmapped, or other code takes its place. */
uint64_t lc_unlisted_fingerprint(const lc_unwind_code *code);

#endif
