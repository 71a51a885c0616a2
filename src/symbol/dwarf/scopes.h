/* From an address to the function that holds it, the calls inlined there, and the line of each. */
#ifndef LC_SYMBOL_DWARF_SCOPES_H
#define LC_SYMBOL_DWARF_SCOPES_H

#include "model/samples.h"
#include "symbol/dwarf/units.h"

/* A function, or a call inlined into it. Scopes are stored parents first, so those inside one follow it up to `end`.
   They belong to their lc_units. */
typedef struct {
    Dwarf_Die die;
    uint32_t end;
    uint32_t first_range, range_count;
    lc_position call; /* with a NULL file until it is needed */

    /* The caller's to keep here: the function that it made of this scope, and the file in which it was seen. */
    lc_function_id function;
    const char *function_file;
} lc_scope;

typedef struct {
    lc_scope *scope; /* NULL for code that has a line and no function, such as assembly */
    lc_position position;
    bool is_guessed; /* the compiler gave line 0, and the position is that of code nearby */
} lc_scope_line;

typedef struct {
    LC_ARRAY(lc_scope_line) list; /* outermost first */
    lc_unit *unit;                /* or NULL */
    uint64_t entry;               /* of the outermost function */
    uint32_t declared_line;       /* of the same */
} lc_scope_lines;

/* Replaces the contents of `places`, with nothing if DWARF does not know the address. */
void lc_find_scope_lines(lc_units *units, uint64_t address, lc_scope_lines *places);

typedef LC_ARRAY(uint64_t) lc_addresses;

/* Where each row of the line table starts, in the function around an address. The caller frees the array. */
lc_addresses lc_rows_of_function(lc_units *units, uint64_t address);

#endif
