#include "unwind/image.h"

#include <elf.h>
#include <string.h>

#include "arch/arch.h"

static Elf64_Shdr section_at(const uint8_t *sections, unsigned number) {
    Elf64_Shdr section;
    memcpy(&section, sections + number * sizeof section, sizeof section);
    return section;
}

static bool is_code(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_EXECINSTR && section->sh_addr &&
           section->sh_addr + section->sh_size > section->sh_addr;
}

static bool is_eh_frame(const uint8_t *bytes, size_t size, const Elf64_Shdr *names, const Elf64_Shdr *section) {
    static const char name[] = ".eh_frame";
    return section->sh_addr && names->sh_offset <= size && section->sh_name + sizeof name <= size - names->sh_offset &&
           memcmp(bytes + names->sh_offset + section->sh_name, name, sizeof name) == 0;
}

/* A gap of less than a page has no room for a page that cannot be read. */
static void absorb_if_near(lc_jit_image *image, Elf64_Shdr section) {
    uint64_t end = section.sh_addr + section.sh_size;
    if (!is_code(&section) || section.sh_addr >= image->end + LC_PAGE || end + LC_PAGE <= image->start) return;
    if (section.sh_addr < image->start) image->start = section.sh_addr;
    if (end > image->end) image->end = end;
}

bool lc_jit_image_read(const void *object, size_t size, lc_jit_image *image) {
    const uint8_t *bytes = object;
    Elf64_Ehdr header;
    if (size < sizeof header) return false;
    memcpy(&header, bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_type != ET_REL || header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shoff > size ||
        header.e_shnum > (size - header.e_shoff) / sizeof(Elf64_Shdr) || header.e_shstrndx >= header.e_shnum)
        return false;

    const uint8_t *sections = bytes + header.e_shoff;
    Elf64_Shdr names = section_at(sections, header.e_shstrndx);
    *image = (lc_jit_image){0};
    for (unsigned i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(sections, i);
        if (is_code(&section) && section.sh_size > image->end - image->start) {
            image->start = section.sh_addr;
            image->end = section.sh_addr + section.sh_size;
        } else if (is_eh_frame(bytes, size, &names, &section)) {
            image->eh_frame = section.sh_addr;
            image->eh_frame_size = section.sh_size;
        }
    }
    if (!image->end) return false;
    for (unsigned i = 0; i < header.e_shnum; i++) absorb_if_near(image, section_at(sections, i));
    for (unsigned i = header.e_shnum; i--;) absorb_if_near(image, section_at(sections, i));
    return true;
}
