#include "agent/code/private_symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support/probe.h"

typedef struct {
    char *bytes;
    size_t size;
} mapped_file;

static mapped_file map_file(const char *path) {
    /* By system call, because libc's wrappers are cancellation points. */
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return (mapped_file){0};
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    syscall(SYS_close, fd);
    return bytes == MAP_FAILED ? (mapped_file){0} : (mapped_file){bytes, size};
}

static const void *part_of(mapped_file file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

/* The headers give the place and the size of every segment. */
static bool is_what_was_loaded(mapped_file file, const lc_loaded_elf *elf) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    size_t size = elf->segment_count * sizeof *elf->segments;
    const void *segments = header ? part_of(file, header->e_phoff, size) : NULL;
    return segments && memcmp(segments, elf->segments, size) == 0;
}

typedef struct {
    const Elf64_Sym *symbols;
    const char *texts;
    size_t count, text_bytes;
} symbol_table;

static symbol_table table_in(mapped_file file, uint32_t type) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    const Elf64_Shdr *sections = part_of(file, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != type || sections[i].sh_link >= header->e_shnum) continue;
        const Elf64_Shdr *texts = &sections[sections[i].sh_link];
        symbol_table table = {part_of(file, sections[i].sh_offset, sections[i].sh_size),
                              part_of(file, texts->sh_offset, texts->sh_size), sections[i].sh_size / sizeof(Elf64_Sym),
                              texts->sh_size};
        if (table.symbols && table.texts && table.text_bytes && !table.texts[table.text_bytes - 1]) return table;
    }
    return (symbol_table){0};
}

/* A part that the compiler has split off a function, or a changed copy, has a suffix such as `.cold`. */
static bool has_name(const char *symbol, const char *name) {
    while (*name && *name == *symbol) name++, symbol++;
    return *name == '*' ? !strchr(symbol, '.') : *name == *symbol;
}

void lc_find_private_symbols(const void *inside, const char *const *names, lc_extent *found, size_t count) {
    Dl_info library;
    lc_loaded_elf elf;
    if (!dladdr(inside, &library) || !lc_loaded_elf_at((uintptr_t)library.dli_fbase, &elf)) return;
    mapped_file file = map_file(library.dli_fname);
    if (!file.bytes) return;
    symbol_table table = is_what_was_loaded(file, &elf) ? table_in(file, SHT_SYMTAB) : (symbol_table){0};
    for (size_t s = 0; s < table.count; s++) {
        const Elf64_Sym *symbol = &table.symbols[s];
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_name >= table.text_bytes) continue;
        for (size_t i = 0; i < count; i++)
            if (has_name(table.texts + symbol->st_name, names[i]))
                found[i] = (lc_extent){elf.bias + symbol->st_value, symbol->st_size};
    }
    munmap(file.bytes, file.size);
}

void lc_hook_private_functions(const void *inside, const lc_hook *hooks, size_t count) {
    enum { MOST = 8 };
    const char *names[MOST] = {0};
    lc_extent found[MOST] = {0};
    if (count > MOST) count = MOST;
    for (size_t i = 0; i < count; i++) names[i] = hooks[i].name;
    lc_find_private_symbols(inside, names, found, count);
    for (size_t i = 0; i < count; i++)
        if (!hooks[i].original->function) lc_hook_entry(&hooks[i], found[i].start);
}

static const char *function_at(symbol_table table, uint64_t address) {
    for (const Elf64_Sym *symbol = table.symbols; symbol < table.symbols + table.count; symbol++)
        if (address - symbol->st_value < symbol->st_size && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            symbol->st_name < table.text_bytes)
            return table.texts + symbol->st_name;
    return NULL;
}

bool lc_name_function_at(const lc_loaded_elf *elf, const char *path, uint64_t address, char *name, size_t size) {
    mapped_file file = map_file(path);
    if (!file.bytes) return false;
    const char *found = NULL;
    if (is_what_was_loaded(file, elf)) {
        found = function_at(table_in(file, SHT_SYMTAB), address - elf->bias);
        if (!found) found = function_at(table_in(file, SHT_DYNSYM), address - elf->bias);
    }
    if (found) *stpncpy(name, found, size - 1) = '\0';
    munmap(file.bytes, file.size);
    return found;
}
