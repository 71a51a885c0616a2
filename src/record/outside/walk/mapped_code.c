#include "record/outside/walk/mapped_code.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "os/mapped_file.h"
#include "os/process_memory.h"
#include "unwind/index.h"

typedef struct {
    const uint8_t *bytes;
    size_t size, segment_count;
    const Elf64_Phdr *segments;
    uint64_t bias;
} layout;

static Elf *open_file(const lc_mapping *mapping, pid_t pid) {
    int fd = lc_open_mapped_file(pid, mapping);
    if (fd < 0) return NULL;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf) elf_cntl(elf, ELF_C_FDDONE);
    close(fd);
    return elf;
}

static Elf *copy_vdso(lc_mapped_code *mapped, pid_t pid) {
    size_t size = mapped->mapping.end - mapped->mapping.start;
    mapped->copy = lc_alloc(size, 1);
    return lc_read_memory(pid, mapped->mapping.start, mapped->copy, size) ? elf_memory(mapped->copy, size) : NULL;
}

static bool is_same_file(const lc_mapping *one, const lc_mapping *other) {
    return one->inode == other->inode && strcmp(one->path, other->path) == 0;
}

/* JIT compilers map files that have no name too. */
static bool starts_like_elf(const lc_maps *maps, const lc_mapping *mapping, pid_t pid) {
    char magic[SELFMAG];
    for (const lc_mapping *part = maps->mappings.items; part < maps->mappings.items + maps->mappings.count; part++)
        if (!part->offset && is_same_file(part, mapping))
            return lc_read_memory(pid, part->start, magic, sizeof magic) && memcmp(magic, ELFMAG, SELFMAG) == 0;
    return false;
}

/* What the process has mapped of a file that cannot be opened, with each part at its offset. That holds the unwind
   tables, and the build id, by which a debug file may be found. */
static Elf *copy_mapped_parts(lc_mapped_code *mapped, pid_t pid) {
    lc_maps maps = {0};
    lc_error error;
    lc_buffer copy = {0};
    if (!lc_maps_read(pid, &maps, &error) || !starts_like_elf(&maps, &mapped->mapping, pid)) maps.mappings.count = 0;
    /* Downwards, so that where two parts share a page, the one that the loader has not written to comes last. */
    for (size_t i = maps.mappings.count; i-- > 0;) {
        const lc_mapping *part = &maps.mappings.items[i];
        size_t size = part->end - part->start;
        if (!is_same_file(part, &mapped->mapping) || part->offset + size > LC_LARGEST_IMAGE) continue;
        LC_EXTEND(copy, part->offset + size);
        lc_read_some_memory(pid, part->start, copy.items + part->offset, size);
    }
    lc_maps_free(&maps);
    if (!copy.count) return NULL;
    mapped->copy = copy.items;
    Elf64_Ehdr *header = (Elf64_Ehdr *)mapped->copy;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0; /* the section headers are never loaded */
    return elf_memory(mapped->copy, copy.count);
}

static bool is_loaded(const layout *file, const Elf64_Phdr *segment) {
    return segment->p_type == PT_LOAD && segment->p_offset <= file->size &&
           segment->p_filesz <= file->size - segment->p_offset;
}

static lc_memory_window window_of(const layout *file, const Elf64_Phdr *segment) {
    uint64_t start = file->bias + segment->p_vaddr;
    return (lc_memory_window){start, start + segment->p_filesz, file->bytes + segment->p_offset};
}

static lc_memory_window segment_around(const layout *file, uint64_t address) {
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count; segment++)
        if (is_loaded(file, segment) && address - file->bias - segment->p_vaddr < segment->p_filesz)
            return window_of(file, segment);
    return (lc_memory_window){0};
}

/* Finds the executable segment that the mapping shows, and from it the bias. */
static bool find_text(layout *file, const lc_mapping *mapping, lc_memory_window *text) {
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
        if (!is_loaded(file, segment) || !(segment->p_flags & PF_X) ||
            segment->p_offset >= mapping->offset + (mapping->end - mapping->start) ||
            segment->p_offset + segment->p_filesz <= mapping->offset)
            continue;
        file->bias = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;
        *text = window_of(file, segment);
        return true;
    }
    return false;
}

static const Elf64_Shdr *find_section(Elf *elf, const char *wanted) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0) return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (name && strcmp(name, wanted) == 0) return header;
    }
    return NULL;
}

static void find_tables(lc_mapped_code *mapped, const layout *file) {
    lc_unwind_code *code = &mapped->code;
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
        if (segment->p_type != PT_GNU_EH_FRAME) continue;
        code->tables = segment_around(file, file->bias + segment->p_vaddr);
        if (code->tables.end) code->eh_frame_hdr = file->bias + segment->p_vaddr;
    }
    const Elf64_Shdr *section = code->eh_frame_hdr ? NULL : find_section(mapped->elf, ".eh_frame");
    if (!section) return;
    uint64_t start = file->bias + section->sh_addr;
    lc_memory_window segment = segment_around(file, start);
    if (!segment.end || section->sh_size > segment.end - start) return;
    code->eh_frame = start;
    code->tables = (lc_memory_window){start, start + section->sh_size, segment.bytes + (start - segment.start)};
    uint32_t count = lc_unwind_index(code, NULL, 0);
    mapped->index = lc_alloc(count, sizeof *mapped->index);
    code->index_count = lc_unwind_index(code, mapped->index, count);
    code->index = mapped->index;
}

static void announce(const lc_mapped_code *mapped, const layout *file, lc_feed *feed) {
    lc_wire_code record = {.start = mapped->code.start, .end = mapped->code.end, .bias = file->bias};
    record.is_deleted = mapped->mapping.deleted;
    if (mapped->mapping.path[0] != '/') {
        record.kind = LC_CODE_MEMORY;
        record.byte_count = file->size;
    }
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(mapped->elf, &id);
    if (length > 0 && length <= LC_MAX_BUILD_ID) memcpy(record.build_id, id, record.build_id_length = (uint32_t)length);
    lc_feed_code(feed, &record, mapped->mapping.path, mapped->copy);
}

void lc_mapped_code_load(lc_mapped_code *mapped, pid_t pid, lc_feed *feed) {
    const lc_mapping *mapping = &mapped->mapping;
    mapped->loaded = true;
    elf_version(EV_CURRENT);
    if (strcmp(mapping->path, "[vdso]") == 0) mapped->elf = copy_vdso(mapped, pid);
    if (mapping->path[0] == '/') mapped->elf = open_file(mapping, pid);
    if (mapping->path[0] == '/' && !mapped->elf) mapped->elf = copy_mapped_parts(mapped, pid);
    if (!mapped->elf) return;
    layout file = {.segments = elf64_getphdr(mapped->elf)};
    file.bytes = (const uint8_t *)elf_rawfile(mapped->elf, &file.size);
    lc_memory_window text;
    if (!file.bytes || !file.segments || elf_getphdrnum(mapped->elf, &file.segment_count) != 0 ||
        !find_text(&file, mapping, &text)) {
        elf_end(mapped->elf);
        mapped->elf = NULL;
        return;
    }
    mapped->code = (lc_unwind_code){.start = text.start, .end = text.end, .text = text};
    find_tables(mapped, &file);
    announce(mapped, &file, feed);
}

void lc_mapped_code_free(lc_mapped_code *mapped) {
    elf_end(mapped->elf);
    free(mapped->index);
    free(mapped->copy);
    free((char *)mapped->mapping.path);
}
