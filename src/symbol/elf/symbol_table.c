#include "symbol/elf/symbol_table.h"

#include <string.h>

static bool open_table(lc_symbol_table *table, const lc_elf *file, const char *section_name) {
    lc_section section;
    if (!lc_elf_find_section(file, section_name, &section)) return false;
    *table = (lc_symbol_table){file->elf, elf_getdata(section.handle, NULL), .names = section.header.sh_link};
    return table->entries != NULL;
}

static const char *name_of(const lc_symbol_table *table, uint32_t number, GElf_Sym *symbol) {
    if (!gelf_getsym(table->entries, (int)number, symbol)) return "";
    const char *name = elf_strptr(table->elf, table->names, symbol->st_name);
    return name ? name : "";
}

/* Assembly often gives no size. Such a function reaches to the next symbol, or else to the end of its section. */
static void add_unsized_symbols(lc_symbol_table *table, lc_ranges *unsized) {
    for (size_t i = 0; i < unsized->list.count; i++) {
        lc_range *range = &unsized->list.items[i];
        bool is_label_within_function = lc_ranges_find(&table->ranges, range->start);
        if (is_label_within_function) range->size = 0;
    }
    size_t sized = table->ranges.list.count, next = 0;
    for (size_t i = 0; i < unsized->list.count; i++) {
        lc_range range = unsized->list.items[i];
        while (next < sized && table->ranges.list.items[next].start <= range.start) next++;
        uint64_t end = range.start + range.size;
        if (next < sized) end = LC_MIN(end, table->ranges.list.items[next].start);
        lc_ranges_add(&table->ranges, range.start, end, range.value);
    }
}

bool lc_symbol_table_read(lc_symbol_table *table, const lc_elf *file, const char *section_name) {
    GElf_Ehdr header;
    if (!open_table(table, file, section_name) || !gelf_getehdr(file->elf, &header)) return false;
    /* In a table of exports only, a symbol without a size cannot be stretched to the next: stripped functions may lie
     * between. */
    bool is_complete = !strcmp(section_name, ".symtab");
    lc_ranges unsized = {0};
    GElf_Sym symbol;
    GElf_Shdr home = {0};
    size_t home_number = SHN_UNDEF;
    for (int i = 1; gelf_getsym(table->entries, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        bool is_entry_label = type == STT_NOTYPE && GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
        if (type != STT_FUNC && type != STT_GNU_IFUNC && !is_entry_label) continue;
        if (symbol.st_shndx != home_number && !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home)) continue;
        home_number = symbol.st_shndx;
        if (!(home.sh_flags & SHF_EXECINSTR) || !symbol.st_name) continue;
        uint64_t start = symbol.st_value + (header.e_type == ET_REL ? home.sh_addr : 0);
        if (symbol.st_size)
            lc_ranges_add(&table->ranges, start, start + symbol.st_size, (uint32_t)i);
        else if (is_complete)
            lc_ranges_add(&unsized, start, home.sh_addr + home.sh_size, (uint32_t)i);
    }
    lc_ranges_sort(&table->ranges);
    lc_ranges_sort(&unsized);
    add_unsized_symbols(table, &unsized);
    lc_ranges_sort(&table->ranges);
    LC_ARRAY_FREE(unsized.list);
    return true;
}

void lc_symbol_table_free(lc_symbol_table *table) {
    LC_ARRAY_FREE(table->ranges.list);
    *table = (lc_symbol_table){0};
}

/* Lower is better: no leading underscores, then exported, then short. */
static size_t obscurity(const char *name, const GElf_Sym *symbol) {
    size_t is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    return strspn(name, "_") << 17 | is_local << 16 | LC_MIN(strcspn(name, "@"), (size_t)UINT16_MAX);
}

lc_symbol lc_symbol_at(const lc_symbol_table *table, uint64_t address) {
    lc_symbol best = {0};
    size_t least = SIZE_MAX;
    const lc_range *range = lc_ranges_find(&table->ranges, address);
    for (; range && range->start >= best.start; range = lc_ranges_find_before(&table->ranges, range, address)) {
        GElf_Sym symbol;
        const char *name = name_of(table, range->value, &symbol);
        if (!*name || obscurity(name, &symbol) >= least) continue;
        least = obscurity(name, &symbol);
        best = (lc_symbol){name, range->start};
    }
    return best;
}

uint64_t lc_symbol_address(const lc_symbol_table *table, const char *name) {
    for (size_t i = 0; i < table->ranges.list.count; i++) {
        GElf_Sym symbol;
        const lc_range *range = &table->ranges.list.items[i];
        if (!strcmp(name_of(table, range->value, &symbol), name)) return range->start;
    }
    return 0;
}

bool lc_elf_exports(const lc_elf *file, const char *name) {
    lc_symbol_table table;
    GElf_Sym symbol;
    if (!open_table(&table, file, ".dynsym")) return false;
    for (uint32_t i = 1; gelf_getsym(table.entries, (int)i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF && !strcmp(name_of(&table, i, &symbol), name)) return true;
    return false;
}
