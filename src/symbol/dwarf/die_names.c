#include "symbol/dwarf/die_names.h"
#include "runtimes/rules.h"
#include "runtimes/symbol.h"

#include <dwarf.h>
#include <string.h>

/* Corrupt references can form a circle. */
enum { LONGEST_CHAIN = 32 };

const char *lc_die_linkage_name(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    bool found = dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
                 dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute);
    return found ? dwarf_formstring(&attribute) : NULL;
}

lc_language lc_die_language(Dwarf_Die *die) {
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11: return LC_LANGUAGE_C;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14: return LC_LANGUAGE_CPP;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08: return LC_LANGUAGE_FORTRAN;
    case DW_LANG_Rust: return LC_LANGUAGE_RUST;
    default: break;
    }
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, dwarf_language)
        if (lc_symbols_of[id]->dwarf_language == language) return lc_rules_of[id]->language;
    return LC_LANGUAGE_UNKNOWN;
}

static Dwarf_Die follow(Dwarf_Die die, unsigned reference) {
    Dwarf_Attribute attribute;
    Dwarf_Die next;
    for (int i = 0; i < LONGEST_CHAIN && dwarf_formref_die(dwarf_attr(&die, reference, &attribute), &next); i++)
        die = next;
    return die;
}

Dwarf_Die lc_die_origin(Dwarf_Die die) {
    return follow(die, DW_AT_abstract_origin);
}

static bool is_outlined(Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return name && (strstr(name, "._omp_") || strstr(name, ".omp_"));
}

/* clang does not nest a region in its function, so that is the last one to start above it in the same file. */
static bool find_function_above(lc_units *units, Dwarf_Die *region, Dwarf_Die *found) {
    lc_unit *unit = lc_unit_of(units, region->cu);
    lc_position start = lc_declared_at(units, region);
    uint32_t best = 0;
    for (size_t i = 0; unit && i < unit->containers.count + unit->routines.count; i++) {
        /* One that was inlined everywhere has no code of its own. */
        Dwarf_Die die = i < unit->containers.count
                            ? (Dwarf_Die){.addr = (void *)unit->containers.items[i].start, .cu = unit->die.cu}
                            : unit->routines.items[i - unit->containers.count].die;
        if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration) || is_outlined(&die))
            continue;
        lc_position position = lc_declared_at(units, &die);
        if (position.file != start.file || position.line > start.line || position.line <= best) continue;
        best = position.line;
        *found = die;
    }
    return best != 0;
}

Dwarf_Die lc_die_author(lc_units *units, Dwarf_Die die) {
    for (int i = 0; i < LONGEST_CHAIN && is_outlined(&die); i++) {
        Dwarf_Die parent;
        bool is_nested = lc_enclosing_die(units, &die, &parent) && dwarf_tag(&parent) == DW_TAG_subprogram;
        if (!is_nested && !find_function_above(units, &die, &parent)) break;
        die = lc_die_origin(parent);
    }
    return die;
}

/* What an unnamed scope is called, in the demangler's words. */
static const char *stand_in_name(Dwarf_Die *scope, const char *member) {
    if (dwarf_tag(scope) == DW_TAG_namespace) return "(anonymous namespace)";
    bool is_lambda = lc_starts_with(member, "operator()") || strstr(member, "<lambda") || !strcmp(member, "_FUN");
    return is_lambda ? "{lambda}" : "{unnamed type}";
}

static void add_qualified_name(lc_buffer *text, lc_units *units, Dwarf_Die die, lc_language language) {
    const char *parts[LONGEST_CHAIN] = {dwarf_diename(&die)};
    size_t count = 1;
    for (int i = 1; i < LONGEST_CHAIN; i++) {
        Dwarf_Die declaration = follow(lc_die_origin(die), DW_AT_specification);
        if (!lc_enclosing_die(units, &declaration, &die)) break;
        if (is_outlined(&die) || (language == LC_LANGUAGE_FORTRAN && dwarf_tag(&die) != DW_TAG_module)) continue;
        Dwarf_Die definition = follow(die, DW_AT_signature);
        const char *name = dwarf_diename(&definition);
        parts[count] = name ? name : stand_in_name(&die, parts[count - 1]);
        count++;
    }
    while (count--) lc_buffer_format(text, "%s%s", parts[count], count ? "::" : "");
}

void lc_name_from_die(lc_name *name, lc_units *units, Dwarf_Die *die, lc_language language) {
    const char *plain = dwarf_diename(die), *linkage = lc_die_linkage_name(die);
    /* Only DWARF has the name of a Fortran main program. */
    if (linkage && language != LC_LANGUAGE_FORTRAN && (lc_name_from_symbol(name, linkage) || !plain)) return;
    lc_name_reset(name, language);
    if (!plain) return;
    if (language == LC_LANGUAGE_C || language == LC_LANGUAGE_UNKNOWN || is_outlined(die)) {
        if (!lc_name_from_symbol(name, plain)) name->language = language;
        return;
    }
    lc_buffer text = {0};
    add_qualified_name(&text, units, *die, language);
    if (language == LC_LANGUAGE_CPP)
        lc_name_from_cpp(name, lc_buffer_text(&text));
    else if (language == LC_LANGUAGE_RUST)
        lc_name_from_rust(name, lc_buffer_text(&text));
    else
        lc_buffer_add(&name->name, text.items, text.count);
    LC_ARRAY_FREE(text);
}
