#include "symbol/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/file.h"

void lc_elf_map(lc_elf *file, const char *path, int fd) {
    *file = (lc_elf){.path = lc_format("%s", path)};
    if (fd < 0) return;
    if (!fstat(fd, &file->status) && S_ISREG(file->status.st_mode)) {
        size_t length = (size_t)file->status.st_size;
        /* Writable, because section headers are edited before libdw sees them. */
        void *bytes = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
        if (bytes != MAP_FAILED) {
            file->bytes = bytes;
            file->length = length;
            file->mapped = true;
        }
    }
    close(fd);
}

void lc_elf_copy(lc_elf *file, const char *path, int fd) {
    *file = (lc_elf){.path = lc_format("%s", path)};
    if (!fstat(fd, &file->status) && S_ISREG(file->status.st_mode) && file->status.st_size) {
        file->bytes = lc_alloc((size_t)file->status.st_size, 1);
        ssize_t length = pread(fd, file->bytes, (size_t)file->status.st_size, 0);
        file->length = length > 0 ? (size_t)length : 0;
    }
    close(fd);
}

static const char *fault_of(const lc_elf *file) {
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header)) return "it is not an ELF file";
    bool has_all_headers = header.e_shoff <= file->length &&
                           (uint64_t)header.e_shnum * header.e_shentsize <= file->length - header.e_shoff;
    return has_all_headers ? NULL : "it is cut short";
}

bool lc_elf_open(lc_elf *file, lc_error *error) {
    elf_version(EV_CURRENT);
    file->elf = file->bytes ? elf_memory(file->bytes, file->length) : NULL;
    const char *fault = fault_of(file);
    if (!fault) return true;
    lc_elf_close(file);
    return lc_fail(error, "%s", fault);
}

void lc_elf_close(lc_elf *file) {
    elf_end(file->elf);
    file->elf = NULL;
    lc_arena_free(&file->arena);
}

void lc_elf_free(lc_elf *file) {
    lc_elf_close(file);
    if (file->mapped)
        munmap(file->bytes, file->length);
    else
        free(file->bytes);
    free(file->path);
    *file = (lc_elf){0};
}

bool lc_elf_was_overwritten(const lc_elf *file) {
    struct stat now;
    const struct stat *then = &file->status;
    if (!file->mapped || stat(file->path, &now) || !lc_is_same_file(then, &now)) return false;
    return lc_file_has_changed(then, &now);
}

bool lc_elf_next_section(const lc_elf *file, lc_section *section) {
    size_t names;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names)) return false;
    section->handle = elf_nextscn(file->elf, section->handle);
    if (!section->handle || !gelf_getshdr(section->handle, &section->header)) return false;
    const char *name = elf_strptr(file->elf, names, section->header.sh_name);
    section->name = name ? name : "";
    return true;
}

bool lc_elf_find_section(const lc_elf *file, const char *name, lc_section *section) {
    for (*section = (lc_section){0}; lc_elf_next_section(file, section);)
        if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name)) return true;
    return false;
}

bool lc_elf_section_at(const lc_elf *file, uint64_t address, lc_section *section) {
    for (*section = (lc_section){0}; lc_elf_next_section(file, section);) {
        const GElf_Shdr *header = &section->header;
        if (header->sh_flags & SHF_EXECINSTR && address - header->sh_addr < header->sh_size) return true;
    }
    return false;
}

lc_text lc_elf_build_id(const lc_elf *file) {
    const void *bytes = NULL;
    ssize_t length = file->elf ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;
    return length > 0 ? (lc_text){bytes, (size_t)length} : (lc_text){"", 0};
}

bool lc_same_build_id(lc_text a, lc_text b) {
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}
