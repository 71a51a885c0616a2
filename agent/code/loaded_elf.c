#include "agent/code/loaded_elf.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/code/code.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "base/hash.h"
#include "unwind/index.h"

/* An index stays after its library has gone, so a program that loads one again and again needs a limit. */
enum { MOST_INDEX_PAGES = 2048 };
static _Atomic uint64_t index_pages_used;

bool lc_loaded_elf_at(uint64_t bias, lc_loaded_elf *elf) {
    const Elf64_Ehdr *header = lc_pointer_to(bias);
    if (!lc_is_readable(bias, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return false;
    *elf = (lc_loaded_elf){
        .bias = bias, .segments = lc_pointer_to(bias + header->e_phoff), .segment_count = header->e_phnum};
    size_t size = elf->segment_count * sizeof *elf->segments;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff > UINT32_MAX) return false;
    return header->e_phoff + size <= LC_PAGE || lc_is_readable(bias + header->e_phoff, size);
}

/* Empty if the file is too short for it. */
static lc_memory_window window_of(const lc_loaded_elf *elf, const Elf64_Phdr *segment) {
    uint64_t start = elf->bias + segment->p_vaddr;
    if (!elf->file) return lc_own_window(start, start + segment->p_filesz);
    if (segment->p_offset > elf->file_size || segment->p_filesz > elf->file_size - segment->p_offset)
        return (lc_memory_window){0};
    return (lc_memory_window){start, start + segment->p_filesz, elf->file + segment->p_offset};
}

/* The readable segment with these flags around an address, or an empty window. */
static lc_memory_window segment_around(const lc_loaded_elf *elf, uint64_t address, uint32_t flags) {
    flags |= PF_R;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        uint64_t start = elf->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags && address - start < segment->p_filesz)
            return window_of(elf, segment);
    }
    return (lc_memory_window){0};
}

bool lc_loaded_elf_code(const lc_loaded_elf *elf, uint64_t address, lc_unwind_code *code) {
    lc_memory_window text = segment_around(elf, address, PF_X);
    if (!text.end) return false;
    *code = (lc_unwind_code){.start = text.start, .end = text.end, .text = text};
    for (size_t i = 0; i < elf->segment_count; i++) {
        if (elf->segments[i].p_type != PT_GNU_EH_FRAME) continue;
        uint64_t header = elf->bias + elf->segments[i].p_vaddr;
        code->tables = segment_around(elf, header, 0);
        if (code->tables.end) code->eh_frame_hdr = header;
    }
    return true;
}

/* By system call, because libc's wrappers are cancellation points. */
static bool read_at(int fd, void *into, size_t size, uint64_t offset) {
    return syscall(SYS_pread64, fd, into, size, offset) == (long)size;
}

static bool find_eh_frame(int fd, Elf64_Shdr *section) {
    static const char wanted[] = ".eh_frame";
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_at(fd, &header, sizeof header, 0) ||
        !read_at(fd, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof wanted];
        if (!read_at(fd, section, sizeof *section, header.e_shoff + i * sizeof *section)) return false;
        if ((section->sh_flags & SHF_ALLOC) && read_at(fd, name, sizeof name, names.sh_offset + section->sh_name) &&
            memcmp(name, wanted, sizeof name) == 0)
            return true;
    }
    return false;
}

void lc_loaded_elf_index_tables(const lc_loaded_elf *elf, const char *path, lc_unwind_code *code) {
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return;
    Elf64_Shdr section;
    bool found = find_eh_frame(fd, &section);
    syscall(SYS_close, fd);
    if (!found) return;
    uint64_t start = elf->bias + section.sh_addr;
    lc_memory_window segment = segment_around(elf, start, 0);
    if (!segment.end || section.sh_size > segment.end - start) return;
    code->eh_frame = start;
    code->tables = (lc_memory_window){start, start + section.sh_size, segment.bytes + (start - segment.start)};

    uint32_t count = lc_unwind_index(code, NULL, 0);
    size_t pages = (count * sizeof(lc_unwind_row) + LC_PAGE - 1) / LC_PAGE;
    if (atomic_fetch_add(&index_pages_used, pages) + pages > MOST_INDEX_PAGES) return;
    lc_unwind_row *rows = lc_map_zeroed(pages * LC_PAGE);
    if (!rows) return;
    code->index_count = lc_unwind_index(code, rows, count);
    code->index = rows;
}

uint32_t lc_loaded_elf_build_id(const lc_loaded_elf *elf, uint8_t id[LC_MAX_BUILD_ID]) {
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type != PT_NOTE) continue;
        uint64_t at = (uintptr_t)window_of(elf, segment).bytes, end = at + segment->p_filesz;
        if (!lc_is_readable(at, segment->p_filesz)) continue;
        uint64_t slack = segment->p_align == 8 ? 7 : 3;
        while (at + sizeof(Elf64_Nhdr) <= end) {
            const Elf64_Nhdr *note = lc_pointer_to(at);
            uint64_t value = (at + sizeof *note + note->n_namesz + slack) & ~slack;
            if (value + note->n_descsz > end) break;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                memcmp(note + 1, "GNU", sizeof "GNU") == 0 && note->n_descsz <= LC_MAX_BUILD_ID) {
                memcpy(id, lc_pointer_to(value), note->n_descsz);
                return note->n_descsz;
            }
            at = (value + note->n_descsz + slack) & ~slack;
        }
    }
    return 0;
}

uint64_t lc_loaded_elf_fingerprint(const lc_loaded_elf *elf) {
    uint8_t id[LC_MAX_BUILD_ID];
    uint32_t length = lc_loaded_elf_build_id(elf, id);
    return lc_hash_bytes(id, length) ^ lc_hash_bytes(elf->segments, elf->segment_count * sizeof *elf->segments);
}
