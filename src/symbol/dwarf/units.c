#include "symbol/dwarf/units.h"

#include <dwarf.h>

#include "symbol/dwarf/die_walk.h"
#include "symbol/dwarf/paths.h"

void lc_units_free(lc_units *units) {
    for (size_t i = 0; i < units->units.count; i++) {
        lc_unit *unit = units->units.items[i];
        LC_ARRAY_FREE(unit->routines);
        LC_ARRAY_FREE(unit->routine_ranges.list);
        LC_ARRAY_FREE(unit->containers);
        LC_ARRAY_FREE(unit->paths);
    }
    LC_ARRAY_FREE(units->ranges.list);
    LC_ARRAY_FREE(units->offsets);
    LC_ARRAY_FREE(units->units);
    lc_map_free(&units->listed);
    lc_map_free(&units->unit_numbers);
    lc_arena_free(&units->arena);
    *units = (lc_units){0};
}

void lc_units_note_fault(lc_units *units) {
    int number = dwarf_errno();
    if (!units->fault) units->fault = number ? dwarf_errmsg(number) : "invalid DWARF";
}

bool lc_add_die_ranges(lc_ranges *ranges, Dwarf_Die *die, size_t value) {
    Dwarf_Addr base, start, end;
    size_t count = ranges->list.count;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        lc_ranges_add(ranges, start, end, (uint32_t)value);
    return ranges->list.count > count;
}

static void read_listed_units(lc_units *units) {
    Dwarf_Aranges *list;
    size_t count;
    units->listed_read = true;
    if (dwarf_getaranges(units->dwarf, &list, &count)) return;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word length;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(list, i), &start, &length, &offset)) continue;
        lc_ranges_add(&units->ranges, start, start + length, (uint32_t)units->offsets.count);
        LC_PUSH(units->offsets, offset);
        *lc_map_at(&units->listed, offset) = 1;
    }
    lc_ranges_sort(&units->ranges);
}

/* LLVM writes no .debug_aranges, and one binary can have units from several compilers. */
static void read_other_units(lc_units *units) {
    units->all_read = true;
    Dwarf_Off next;
    size_t header_size;
    int status;
    for (Dwarf_Off at = 0; !(status = dwarf_nextcu(units->dwarf, at, &next, &header_size, NULL, NULL, NULL));
         at = next) {
        Dwarf_Die die;
        Dwarf_Off offset = at + header_size;
        if (lc_map_get(&units->listed, offset)) continue;
        if (!dwarf_offdie(units->dwarf, offset, &die) || dwarf_tag(&die) == DW_TAG_invalid)
            lc_units_note_fault(units);
        else if (lc_add_die_ranges(&units->ranges, &die, units->offsets.count))
            LC_PUSH(units->offsets, offset);
        if (next <= at) break;
    }
    if (status < 0) lc_units_note_fault(units);
    lc_ranges_sort(&units->ranges);
}

static void follow_skeleton(lc_units *units, lc_unit *unit) {
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) || type != DW_UT_skeleton) return;
    if (split.addr) {
        unit->die = split;
        *lc_map_at(&units->unit_numbers, (uintptr_t)split.cu) = (uint32_t)units->units.count;
    } else if (!units->missing_part) {
        Dwarf_Attribute name;
        if (dwarf_attr(&unit->die, DW_AT_dwo_name, &name) || dwarf_attr(&unit->die, DW_AT_GNU_dwo_name, &name))
            units->missing_part = dwarf_formstring(&name);
    }
}

lc_unit *lc_unit_of(lc_units *units, Dwarf_CU *handle) {
    uint32_t number = lc_map_get(&units->unit_numbers, (uintptr_t)handle);
    if (number) return units->units.items[number - 1];
    Dwarf_Die die;
    if (!dwarf_cu_die(handle, &die, NULL, NULL, NULL, NULL, NULL, NULL)) return NULL;
    lc_unit *unit = lc_arena_alloc(&units->arena, 1, sizeof *unit);
    unit->die = unit->line_die = die;
    LC_PUSH(units->units, unit);
    *lc_map_at(&units->unit_numbers, (uintptr_t)handle) = (uint32_t)units->units.count;
    follow_skeleton(units, unit);
    return unit;
}

lc_unit *lc_unit_at(lc_units *units, uint64_t address) {
    if (!units->dwarf) return NULL;
    if (!units->listed_read) read_listed_units(units);
    if (!units->all_read && !lc_ranges_find(&units->ranges, address)) read_other_units(units);
    const lc_range *range = lc_ranges_find(&units->ranges, address);
    Dwarf_Die die;
    if (!range || !dwarf_offdie(units->dwarf, units->offsets.items[range->value], &die)) return NULL;
    return lc_unit_of(units, die.cu);
}

static bool enter_declaration(void *context, Dwarf_Die *die, int tag, uint32_t *container) {
    lc_unit *unit = context;
    switch (tag) {
    case DW_TAG_lexical_block: return true;
    case DW_TAG_subprogram:
        if ((dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)) &&
            lc_add_die_ranges(&unit->routine_ranges, die, unit->routines.count))
            LC_PUSH(unit->routines, (lc_routine){.die = *die});
        break;
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type: break;
    default: return false;
    }
    if (dwarf_haschildren(die) <= 0) return false;
    LC_PUSH(unit->containers, (lc_container){.start = die->addr, .parent = *container});
    *container = (uint32_t)unit->containers.count;
    return true;
}

static void leave_declaration(void *context, uint32_t container, const char *end) {
    lc_unit *unit = context;
    unit->containers.items[container - 1].end = end;
}

static void index_unit(lc_units *units, lc_unit *unit) {
    if (unit->indexed) return;
    unit->indexed = true;
    if (!lc_walk_dies(&unit->die, &(lc_die_visitor){enter_declaration, leave_declaration, unit}))
        lc_units_note_fault(units);
    lc_ranges_sort(&unit->routine_ranges);
}

lc_routine *lc_routine_at(lc_units *units, lc_unit *unit, uint64_t address) {
    index_unit(units, unit);
    const lc_range *range = lc_ranges_find(&unit->routine_ranges, address);
    return range ? &unit->routines.items[range->value] : NULL;
}

bool lc_enclosing_die(lc_units *units, const Dwarf_Die *die, Dwarf_Die *parent) {
    lc_unit *unit = lc_unit_of(units, die->cu);
    if (!unit) return false;
    index_unit(units, unit);
    const char *at = die->addr;
    const lc_container *containers = unit->containers.items;
    size_t low = 0, high = unit->containers.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (containers[middle].start < at)
            low = middle + 1;
        else
            high = middle;
    }
    while (low && containers[low - 1].end && containers[low - 1].end <= at) low = containers[low - 1].parent;
    if (low) *parent = (Dwarf_Die){.addr = (void *)containers[low - 1].start, .cu = die->cu};
    return low != 0;
}

const char *lc_unit_path(lc_units *units, lc_unit *unit, size_t file_number) {
    if (file_number < unit->paths.count && unit->paths.items[file_number]) return unit->paths.items[file_number];
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(&unit->line_die, &files, &count) || file_number >= count) return NULL;
    /* Files count from 1 before DWARF 5. */
    Dwarf_Half version;
    dwarf_cu_info(unit->line_die.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    const char *file = file_number || version >= 5 ? dwarf_filesrc(files, file_number, NULL, NULL) : NULL;
    if (!file) return NULL;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->line_die, DW_AT_comp_dir, &attribute));
    LC_EXTEND(unit->paths, count);
    return unit->paths.items[file_number] = lc_source_path(&units->arena, folder, file);
}

static lc_position position_in(lc_units *units, Dwarf_Die *die, unsigned file_attribute, unsigned line_attribute) {
    lc_position position = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (!dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &number))
        position.line = (uint32_t)number;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &number)) return position;
    /* The number is one of the unit that holds the attribute, which after link-time optimisation is another. */
    lc_unit *unit = lc_unit_of(units, attribute.cu);
    if (unit) position.file = lc_unit_path(units, unit, number);
    return position;
}

lc_position lc_declared_at(lc_units *units, Dwarf_Die *die) {
    return position_in(units, die, DW_AT_decl_file, DW_AT_decl_line);
}

lc_position lc_called_at(lc_units *units, Dwarf_Die *die) {
    return position_in(units, die, DW_AT_call_file, DW_AT_call_line);
}
