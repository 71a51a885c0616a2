#include "symbol/elf/plt_stubs.h"

#include "arch/relocations.h"

static const char *name_in_slot(const lc_elf *file, const char *table, const lc_symbol_table *symbols, uint64_t slot) {
    lc_section section;
    if (!lc_elf_find_section(file, table, &section)) return NULL;
    Elf_Data *relocations = elf_getdata(section.handle, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (relocation.r_offset != slot) continue;
        /* With no symbol, the addend is the function that picks an implementation for this processor. */
        if (!GELF_R_SYM(relocation.r_info)) return lc_symbol_at(symbols, (uint64_t)relocation.r_addend).name;
        Elf_Scn *imports = elf_getscn(file->elf, section.header.sh_link);
        GElf_Shdr header;
        GElf_Sym symbol;
        bool found = gelf_getshdr(imports, &header) &&
                     gelf_getsym(elf_getdata(imports, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol);
        return found ? elf_strptr(file->elf, header.sh_link, symbol.st_name) : NULL;
    }
    return NULL;
}

const char *lc_stub_target(const lc_elf *file, const lc_symbol_table *symbols, uint64_t address) {
    lc_section section;
    if (!lc_elf_section_at(file, address, &section) || !lc_starts_with(section.name, ".plt")) return NULL;
    Elf_Data *code = elf_getdata(section.handle, NULL);
    uint64_t size = section.header.sh_entsize ? section.header.sh_entsize : LC_STUB_SIZE;
    uint64_t offset = (address - section.header.sh_addr) / size * size;
    if (!code || !code->d_buf || offset >= code->d_size) return NULL;
    uint64_t slot = lc_stub_slot((const uint8_t *)code->d_buf + offset, LC_MIN(size, code->d_size - offset),
                                 section.header.sh_addr + offset);
    if (!slot) return NULL;
    const char *name = name_in_slot(file, ".rela.plt", symbols, slot);
    return name ? name : name_in_slot(file, ".rela.dyn", symbols, slot);
}
