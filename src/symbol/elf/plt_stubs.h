/* Names the stubs of a procedure linkage table, which have no symbols. */
#ifndef LC_SYMBOL_ELF_PLT_STUBS_H
#define LC_SYMBOL_ELF_PLT_STUBS_H

#include "symbol/elf/symbol_table.h"

/* The symbol that the stub at this address leads to, which points into a file; or NULL if there is no such stub. */
const char *lc_stub_target(const lc_elf *file, const lc_symbol_table *symbols, uint64_t address);

#endif
