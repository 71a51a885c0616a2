/* An index over DWARF's compilation units, which grows as addresses are asked for: first which unit has which code,
   then, for each unit that is needed, where its functions are and what encloses them.
   An lc_units owns its units and their paths, but not its Dwarf. Start with one that is zeroed but for `dwarf`. */
#ifndef LC_SYMBOL_DWARF_UNITS_H
#define LC_SYMBOL_DWARF_UNITS_H

#include <elfutils/libdw.h>

#include "base/map.h"
#include "symbol/ranges.h"

/* A function that has code of its own. */
typedef struct {
    Dwarf_Die die;
    struct lc_scope_tree *scopes; /* NULL until it is needed */
} lc_routine;

/* A namespace, type or function, with the DIEs up to `end` inside it. */
typedef struct {
    const char *start, *end;
    uint32_t parent; /* counted from 1 */
} lc_container;

typedef struct {
    Dwarf_Die die;
    Dwarf_Die line_die; /* the same, or in split DWARF its skeleton */
    bool indexed;
    LC_ARRAY(lc_routine) routines;
    lc_ranges routine_ranges;
    LC_ARRAY(lc_container) containers; /* in the order of the file */
    LC_ARRAY(const char *) paths;      /* by file number; NULL until needed */
} lc_unit;

typedef struct {
    Dwarf *dwarf;
    const char *fault;        /* why a part could not be read, or NULL */
    const char *missing_part; /* a .dwo file that was not found, or NULL */
    bool listed_read, all_read;
    lc_ranges ranges; /* each with its place in `offsets` */
    LC_ARRAY(Dwarf_Off) offsets;
    lc_map listed; /* the offsets that .debug_aranges has */
    LC_ARRAY(lc_unit *) units;
    lc_map unit_numbers; /* by Dwarf_CU, counted from 1 */
    lc_arena arena;
} lc_units;

void lc_units_free(lc_units *units);
/* Keeps libdw's last error as the fault, unless there is one already. */
void lc_units_note_fault(lc_units *units);

/* False if the DIE has no code. */
bool lc_add_die_ranges(lc_ranges *ranges, Dwarf_Die *die, size_t value);

/* These give NULL or false where there is none. */
lc_unit *lc_unit_at(lc_units *units, uint64_t address);
lc_unit *lc_unit_of(lc_units *units, Dwarf_CU *handle);
lc_routine *lc_routine_at(lc_units *units, lc_unit *unit, uint64_t address);
bool lc_enclosing_die(lc_units *units, const Dwarf_Die *die, Dwarf_Die *parent);
const char *lc_unit_path(lc_units *units, lc_unit *unit, size_t file_number);

typedef struct {
    const char *file; /* or NULL */
    uint32_t line;
} lc_position;

/* Where a function was declared, and where an inlined one was called. */
lc_position lc_declared_at(lc_units *units, Dwarf_Die *die);
lc_position lc_called_at(lc_units *units, Dwarf_Die *die);

#endif
