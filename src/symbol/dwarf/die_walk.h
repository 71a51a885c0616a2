/* Visits a tree of DIEs in one pass. Asking libdw for each DIE's sibling would read a subtree once for every level
   above it, since LLVM leaves out DW_AT_sibling. */
#ifndef LC_SYMBOL_DWARF_DIE_WALK_H
#define LC_SYMBOL_DWARF_DIE_WALK_H

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct {
    /* Says whether to visit what is inside the DIE. `*scope` comes as its parent left it. */
    bool (*enter)(void *context, Dwarf_Die *die, int tag, uint32_t *scope);
    /* For a DIE that was entered and changed `*scope`. `end` is where its contents end, or NULL at the unit's end. */
    void (*leave)(void *context, uint32_t scope, const char *end);
    void *context;
} lc_die_visitor;

/* Visits what is inside `root`, whose scope is 0. False if a part is corrupt. */
bool lc_walk_dies(Dwarf_Die *root, const lc_die_visitor *visitor);

#endif
