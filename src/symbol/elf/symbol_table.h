/* The functions that an ELF symbol table names. Names point into the file, which must stay open.
   A zeroed table is empty. */
#ifndef LC_SYMBOL_ELF_SYMBOL_TABLE_H
#define LC_SYMBOL_ELF_SYMBOL_TABLE_H

#include "symbol/elf/elf_file.h"
#include "symbol/ranges.h"

typedef struct {
    Elf *elf;
    Elf_Data *entries;
    size_t names;     /* the section that holds them */
    lc_ranges ranges; /* each with its entry's number */
} lc_symbol_table;

typedef struct {
    const char *name; /* NULL where there is no symbol */
    uint64_t start;
} lc_symbol;

/* Reads ".symtab" or ".dynsym". False if the file has no such table. */
bool lc_symbol_table_read(lc_symbol_table *table, const lc_elf *file, const char *section_name);
void lc_symbol_table_free(lc_symbol_table *table);

/* The symbol that covers the address. Of several, the one that a caller would write: `malloc`, not `__libc_malloc`. */
lc_symbol lc_symbol_at(const lc_symbol_table *table, uint64_t address);
/* The address of the function with this name, or 0. It looks at every symbol. */
uint64_t lc_symbol_address(const lc_symbol_table *table, const char *name);

bool lc_elf_exports(const lc_elf *file, const char *name);

#endif
