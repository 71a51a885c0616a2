/* One executable, library or JIT object, and what has been read of it so far. Each part is read when it is first
   needed, and a fault in one becomes a note in the profile. For src/symbol and the runtimes' symbol parts only. */
#ifndef LC_SYMBOL_BINARY_H
#define LC_SYMBOL_BINARY_H

#include "symbol/dwarf/units.h"
#include "symbol/elf/symbol_table.h"
#include "symbol/function_code.h"
#include "symbol/symbolizer.h"

/* All that can be dropped, and read again from the binary's file. */
typedef struct {
    lc_elf debug_file, common_file; /* a separate debug file; and what dwz moved out of the DWARF */
    const lc_elf *dwarf_file;
    Dwarf *common_dwarf;
    lc_units units;
    lc_map functions; /* by the address of their DIEs */
    bool symbols_read, extents_read;
    lc_symbol_table symbols;
    lc_ranges extents; /* of functions, from the unwind tables */
} lc_binary_contents;

struct lc_binary {
    lc_elf file;
    bool is_jit, is_gone;
    bool is_abandoned;  /* its files changed under us, and are not read again */
    int64_t checked_at; /* for being overwritten */
    lc_text build_id;   /* as the running code has it, in the symbolizer's arena */
    lc_binary_contents *contents;
    lc_map locations; /* by address */
    lc_decoded_functions decoded;
    lc_binary_id id; /* 0 until a sample is charged to its code */
};

void lc_binary_open(lc_binary *binary, lc_profile *profile);
void lc_binary_close(lc_binary *binary);
/* Stops reading it for good. `path` is that of the file that changed. */
void lc_binary_abandon(lc_binary *binary, lc_profile *profile, const char *path);
/* The path of a file of its that was written over in place, or NULL. */
const char *lc_binary_overwritten_file(lc_binary *binary);

/* The rest need it open. */
void lc_binary_note_faults(const lc_binary *binary, lc_profile *profile);
const lc_symbol_table *lc_binary_symbols(lc_binary *binary);
/* The function around this address, by the unwind tables; or NULL. */
const lc_range *lc_binary_extent_at(lc_binary *binary, uint64_t address);
/* Where the function around this address starts, by the unwind tables; or else the address itself. */
uint64_t lc_binary_function_start(lc_binary *binary, uint64_t address);

#endif
