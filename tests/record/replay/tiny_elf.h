/* The smallest ELF file that names functions, so that a test needs no compiler. */
#ifndef LC_TESTS_RECORD_REPLAY_TINY_ELF_H
#define LC_TESTS_RECORD_REPLAY_TINY_ELF_H

#include <elf.h>
#include <string.h>

#include "base/buffer.h"

enum { FUNCTION_SIZE = 0x100, MOST_FUNCTIONS = 16 };

typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[4];
    Elf64_Sym symbols[1 + MOST_FUNCTIONS];
    char names[1024];
} tiny_elf;

/* `functions` has commas between the names. The first starts at `address`, and the others follow it. */
static inline tiny_elf make_tiny_elf(const char *functions, uint64_t address, size_t *count) {
    static const char section_names[] = "\0.text\0.symtab\0.strtab";
    enum { TEXT = 1, SYMBOLS, NAMES };
    tiny_elf elf = {.header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                               .e_type = ET_DYN,
                               .e_version = EV_CURRENT,
                               .e_shoff = offsetof(tiny_elf, sections),
                               .e_ehsize = sizeof elf.header,
                               .e_shentsize = sizeof *elf.sections,
                               .e_shnum = LC_COUNT_OF(elf.sections),
                               .e_shstrndx = NAMES}};
    memcpy(elf.names, section_names, sizeof section_names);
    size_t used = sizeof section_names;
    for (*count = 0; *functions; ++*count) {
        size_t length = strcspn(functions, ",");
        if (*count == MOST_FUNCTIONS || used + length >= sizeof elf.names) abort();
        elf.symbols[1 + *count] = (Elf64_Sym){(uint32_t)used, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = TEXT,
                                              address + *count * FUNCTION_SIZE, FUNCTION_SIZE};
        memcpy(elf.names + used, functions, length);
        used += length + 1;
        functions += length + (functions[length] == ',');
    }
    elf.sections[TEXT] =
        (Elf64_Shdr){1, SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, address, .sh_size = *count * FUNCTION_SIZE};
    elf.sections[SYMBOLS] = (Elf64_Shdr){7,
                                         SHT_SYMTAB,
                                         .sh_offset = offsetof(tiny_elf, symbols),
                                         (1 + *count) * sizeof(Elf64_Sym),
                                         NAMES,
                                         .sh_entsize = sizeof(Elf64_Sym)};
    elf.sections[NAMES] = (Elf64_Shdr){15, SHT_STRTAB, .sh_offset = offsetof(tiny_elf, names), used};
    return elf;
}

#endif
