#include "symbol/dwarf/optimisation.h"

#include <dwarf.h>
#include <string.h>

#include "base/strings.h"

enum { DEEPEST_BLOCK = 8, FEWEST_VARIABLES = 2 };

/* The last -O counts. */
static bool options_are_unoptimised(const char *options) {
    const char *last = NULL;
    for (const char *at = options; (at = strstr(at + 1, " -O"));) last = at;
    return !last || last[strlen(" -O")] == '0';
}

/* Counts the variables that stay in one place on the stack. False if any other is found, which is the work of an
   optimiser. */
static bool count_stack_variables(Dwarf_Die *scope, unsigned depth, unsigned *count) {
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block && depth < DEEPEST_BLOCK && !count_stack_variables(&child, depth + 1, count))
            return false;
        if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) continue;
        Dwarf_Attribute location;
        Dwarf_Op *steps;
        size_t length;
        if (!dwarf_attr(&child, DW_AT_location, &location)) continue;
        if (dwarf_getlocation(&location, &steps, &length) != 0 || !length) return false;
        if (steps->atom == DW_OP_fbreg)
            ++*count;
        else if (steps->atom != DW_OP_addr && steps->atom != DW_OP_addrx)
            return false;
    }
    return true;
}

/* gcc lists its options. LLVM does not, but describes a function's calls only when it optimises. */
bool lc_dwarf_shows_unoptimised(lc_units *units, uint64_t address) {
    lc_unit *unit = lc_unit_at(units, address);
    lc_routine *routine = unit ? lc_routine_at(units, unit, address) : NULL;
    if (!routine) return false;
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr_integrate(&unit->die, DW_AT_producer, &attribute));
    if (!producer) return false;
    bool is_gcc = lc_starts_with(producer, "GNU ");
    unsigned count = 0;
    if (is_gcc && strstr(producer, " -") && !options_are_unoptimised(producer)) return false;
    if (!is_gcc &&
        (dwarf_hasattr(&routine->die, DW_AT_call_all_calls) || dwarf_hasattr(&routine->die, DW_AT_GNU_all_call_sites)))
        return false;
    /* A pragma or an attribute may optimise one function. */
    return count_stack_variables(&routine->die, 0, &count) &&
           ((is_gcc && strstr(producer, " -")) || count >= FEWEST_VARIABLES);
}
