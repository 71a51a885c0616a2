#include "symbol/dwarf/die_walk.h"

#include <dwarf.h>

#include "base/array.h"

typedef LC_ARRAY(uint32_t) scope_stack;

static void leave(const lc_die_visitor *visitor, scope_stack *scopes, const char *end) {
    uint32_t scope = scopes->items[--scopes->count];
    if (scopes->count && scope != LC_LAST(*scopes)) visitor->leave(visitor->context, scope, end);
}

bool lc_walk_dies(Dwarf_Die *root, const lc_die_visitor *visitor) {
    Dwarf_Die die, next;
    int status = dwarf_child(root, &die);
    if (status) return status > 0;
    scope_stack scopes = {0};
    LC_PUSH(scopes, 0);
    while (scopes.count && die.addr && status >= 0) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_invalid) {
            /* This is the zero byte that ends a list of children. */
            leave(visitor, &scopes, die.addr);
            die = (Dwarf_Die){.addr = (char *)die.addr + 1, .cu = die.cu};
            continue;
        }
        uint32_t scope = LC_LAST(scopes);
        if (visitor->enter(visitor->context, &die, tag, &scope)) {
            LC_PUSH(scopes, scope);
            if (!dwarf_child(&die, &next)) {
                die = next;
                continue;
            }
            leave(visitor, &scopes, die.addr);
        }
        /* After the last sibling, libdw gives the address of the zero byte. */
        status = dwarf_siblingof(&die, &next);
        die = (Dwarf_Die){.addr = status < 0 ? NULL : next.addr, .cu = die.cu};
    }
    while (scopes.count) leave(visitor, &scopes, NULL);
    LC_ARRAY_FREE(scopes);
    return status >= 0;
}
