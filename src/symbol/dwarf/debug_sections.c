#include "symbol/dwarf/debug_sections.h"

#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

#include "arch/relocations.h"

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older C libraries lack */
    LARGEST_RATIO = 1032,     /* of deflate; a header that claims more is corrupt */
};

bool lc_has_debug_sections(const lc_elf *file) {
    lc_section section;
    return lc_elf_find_section(file, ".debug_info", &section) || lc_elf_find_section(file, ".zdebug_info", &section);
}

static bool is_needed(const char *name) {
    static const char *const needed[] = {"info", "abbrev",   "aranges",     "addr",   "line", "line_str",
                                         "str",  "rnglists", "str_offsets", "ranges", "types"};
    for (size_t i = 0; i < LC_COUNT_OF(needed); i++)
        if (!strcmp(name + strlen(".debug_"), needed[i])) return true;
    return false;
}

static bool expand(const GElf_Chdr *header, const char *packed, size_t length, void *plain) {
    if (header->ch_type == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(plain, header->ch_size, packed, length) == header->ch_size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done =
        inflater && header->ch_type == ELFCOMPRESS_ZLIB &&
        libdeflate_zlib_decompress(inflater, packed, length, plain, header->ch_size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

/* libdw would do this itself, but with zlib, which takes over twice as long, and not for zstd. */
static bool decompress(lc_elf *file, lc_section *section) {
    GElf_Chdr header;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    if (!data || !gelf_getchdr(section->handle, &header) || header.ch_size / LARGEST_RATIO > data->d_size) return false;
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *plain = lc_arena_alloc(&file->arena, header.ch_size + 1, 1);
    if (!expand(&header, (const char *)data->d_buf + skipped, data->d_size - skipped, plain)) return false;
    data->d_buf = plain;
    data->d_size = header.ch_size;
    data->d_type = ELF_T_BYTE;
    section->header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section->handle, &section->header);
}

/* In a JIT object, each section's header holds the address at which it was loaded. Doing this twice is harmless. */
static void relocate(const lc_elf *file, const lc_section *section) {
    Elf_Data *relocations = elf_getdata(section->handle, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(file->elf, section->header.sh_link), NULL);
    Elf_Data *target = elf_getdata(elf_getscn(file->elf, section->header.sh_info), NULL);
    if (!symbols || !target || !target->d_buf) return;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        GElf_Shdr home;
        size_t width = lc_absolute_relocation_width(GELF_R_TYPE(relocation.r_info));
        if (width > target->d_size || relocation.r_offset > target->d_size - width ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
            !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home))
            continue;
        uint64_t base = home.sh_flags & SHF_ALLOC ? home.sh_addr : 0;
        uint64_t value = base + symbol.st_value + (uint64_t)relocation.r_addend;
        memcpy((char *)target->d_buf + relocation.r_offset, &value, width);
    }
}

Dwarf *lc_open_debug_sections(lc_elf *file, lc_error *error) {
    GElf_Ehdr header;
    bool relocatable = gelf_getehdr(file->elf, &header) && header.e_type == ET_REL;
    for (lc_section section = {0}; lc_elf_next_section(file, &section);) {
        if (relocatable && lc_starts_with(section.name, ".rela.debug_")) relocate(file, &section);
        if (!lc_starts_with(section.name, ".debug_")) continue;
        if (!is_needed(section.name)) {
            /* libdw decompresses every section that it sees. */
            section.header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section.handle, &section.header);
        } else if (section.header.sh_flags & SHF_COMPRESSED && !decompress(file, &section)) {
            lc_error_set(error, "%s cannot be decompressed", section.name);
            return NULL;
        }
    }
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (dwarf)
        dwarf_new_oom_handler(dwarf, lc_out_of_memory);
    else
        lc_error_set(error, "%s", dwarf_errmsg(-1));
    return dwarf;
}
