/* Usage: relax_libc_versions LIBRARY. A step of the agent's build, which edits it in place.

   A loader refuses to start a program if a preloaded library needs a version of glibc that it lacks. So each symbol of
   a version after the oldest that we care for becomes weak and unversioned, and the need for that version is dropped.
   Under an older glibc such a symbol is then null, and the agent stays out (agent/process/admission.h). */
#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { OLDEST_MINOR = 17 }; /* of RHEL 7 and manylinux2014 */

static const Elf64_Shdr *find_section(const char *file, Elf64_Word type) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == type) return &sections[i];
    return NULL;
}

static bool is_too_new(const char *version) {
    static const char start[] = "GLIBC_2.";
    return strncmp(version, start, strlen(start)) == 0 && strtol(version + strlen(start), NULL, 10) > OLDEST_MINOR;
}

static void weaken_symbols_of(char *file, Elf64_Half version) {
    const Elf64_Shdr *table = find_section(file, SHT_DYNSYM);
    Elf64_Sym *symbols = (Elf64_Sym *)(file + table->sh_offset);
    Elf64_Half *versions = (Elf64_Half *)(file + find_section(file, SHT_GNU_versym)->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        if (versions[i] != version) continue;
        versions[i] = VER_NDX_GLOBAL;
        symbols[i].st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbols[i].st_info));
    }
}

/* The versions that are needed of one library are a chain, by offsets. False if none is left, which ELF cannot say. */
static bool relax(char *file, Elf64_Verneed *library, const char *names) {
    char *at = (char *)library + library->vn_aux, *last_kept = (char *)library;
    Elf64_Word *link = &library->vn_aux;
    for (size_t left = library->vn_cnt; left; left--) {
        Elf64_Vernaux *need = (Elf64_Vernaux *)at;
        if (is_too_new(names + need->vna_name)) {
            weaken_symbols_of(file, need->vna_other);
            library->vn_cnt--;
        } else {
            *link = (Elf64_Word)(at - last_kept);
            link = &need->vna_next;
            last_kept = at;
        }
        at += need->vna_next;
    }
    *link = 0;
    return library->vn_cnt;
}

int main(int count, char **words) {
    struct stat status;
    int fd = count == 2 ? open(words[1], O_RDWR) : -1;
    char *file = fd < 0 || fstat(fd, &status) != 0
                     ? MAP_FAILED
                     : mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    const Elf64_Shdr *needs = file == MAP_FAILED ? NULL : find_section(file, SHT_GNU_verneed);
    bool works = needs;
    for (size_t i = 0, at = 0; works && i < needs->sh_info; i++) {
        const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + ((const Elf64_Ehdr *)file)->e_shoff);
        Elf64_Verneed *library = (Elf64_Verneed *)(file + needs->sh_offset + at);
        works = relax(file, library, file + sections[needs->sh_link].sh_offset);
        at += library->vn_next;
    }
    if (!works) (void)fputs("relax_libc_versions needs a writable library that is linked against glibc\n", stderr);
    return !works;
}
