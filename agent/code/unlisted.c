#include "agent/code/unlisted.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support/probe.h"
#include "agent/support/proc_maps.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"

enum { MOST_FILES = 256, MOST_DEAD_ENDS = 32, TIME_FOR_EACH_LOOKING = 256 };
#define LARGEST_DEBT (2 * LC_SECOND)
#define DEAD_END_LIFE (250 * LC_MILLISECOND)

/* Mappings that were found to hold no such code, as a JIT compiler's are on every sample. A torn entry costs a look, or
   delays one. */
static struct {
    _Atomic uint64_t start, end;
    _Atomic int64_t until;
} dead_ends[MOST_DEAD_ENDS];
static _Atomic uint32_t dead_end_count;
static _Atomic int64_t debt_until;

/* The agent maps each file for itself, and for good. So it has the tables even if the program mapped only the
   instructions, and the program may unmap its own at any time. */
static struct {
    _Atomic uint64_t identity; /* 0 until `bytes` is set */
    const uint8_t *bytes;
} files[MOST_FILES];
static _Atomic uint32_t file_count;

static const uint8_t *map_once(int fd, const struct stat *status) {
    uint64_t parts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size};
    uint64_t identity = lc_hash_bytes(parts, sizeof parts) | 1;
    for (size_t i = 0; i < MOST_FILES; i++)
        if (files[i].identity == identity) return files[i].bytes;
    uint32_t index = file_count < MOST_FILES ? file_count++ : MOST_FILES;
    long bytes = index < MOST_FILES ? syscall(SYS_mmap, NULL, status->st_size, PROT_READ, MAP_PRIVATE, fd, 0) : -1;
    if (bytes == -1) return NULL;
    files[index].bytes = lc_pointer_to((uint64_t)bytes);
    files[index].identity = identity;
    return files[index].bytes;
}

/* A device may be mapped too, and opening one can have effects. */
static bool read_file(const char *path, lc_loaded_elf *elf) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return false;
    char magic[SELFMAG];
    bool is_elf = syscall(SYS_pread64, fd, magic, sizeof magic, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    const uint8_t *bytes = is_elf && fstat(fd, &status) == 0 ? map_once(fd, &status) : NULL;
    syscall(SYS_close, fd);
    if (!bytes || !lc_loaded_elf_at((uintptr_t)bytes, elf)) return false;
    elf->file = bytes;
    elf->file_size = (uint64_t)status.st_size;
    return true;
}

static bool find_bias(lc_loaded_elf *elf, const lc_own_mapping *mapping, uint64_t address) {
    uint64_t offset = address - mapping->start + mapping->offset;
    for (const Elf64_Phdr *segment = elf->segments; segment < elf->segments + elf->segment_count; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || offset - segment->p_offset >= segment->p_filesz)
            continue;
        elf->bias = address - (offset - segment->p_offset) - segment->p_vaddr;
        return true;
    }
    return false;
}

static bool find_in(const lc_own_mapping *mapping, const char *path, uint64_t address, lc_loaded_elf *elf,
                    lc_unwind_code *code) {
    if (!mapping->executable || !mapping->inode) return false;
    if ((mapping->deleted || !read_file(path, elf)) && !lc_loaded_elf_at(mapping->file_start, elf)) return false;
    if (!find_bias(elf, mapping, address) || !lc_loaded_elf_code(elf, address, code)) return false;
    code->start = LC_MAX(code->start, mapping->start);
    code->end = LC_MIN(code->end, mapping->end);
    if (elf->file) return true;
    /* Without the file there is only the program's memory, where any part may be missing. */
    code->text = (lc_memory_window){code->start, code->end, lc_pointer_to(code->start)};
    if (!lc_is_readable(code->tables.start, code->tables.end - code->tables.start))
        *code = (lc_unwind_code){.start = code->start, .end = code->end, .text = code->text};
    return lc_is_readable(code->start, code->end - code->start);
}

static bool is_dead_end(uint64_t address, int64_t now) {
    for (size_t i = 0; i < MOST_DEAD_ENDS; i++)
        if (now < dead_ends[i].until && address >= dead_ends[i].start && address < dead_ends[i].end) return true;
    return false;
}

bool lc_unlisted_find(uint64_t address, lc_loaded_elf *elf, lc_unwind_code *code, char path[PATH_MAX]) {
    int64_t now = lc_now(), debt = LC_MAX(debt_until - now, 0);
    if (debt > LARGEST_DEBT || is_dead_end(address, now) || !lc_is_readable(address, 1)) return false;
    int64_t start = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    lc_own_mapping mapping;
    bool is_mapped = lc_own_mapping_at(address, &mapping, path);
    if (is_mapped && find_in(&mapping, path, address, elf, code)) return true;
    debt_until = now + debt + TIME_FOR_EACH_LOOKING * (lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
    if (!is_mapped) return false;
    size_t slot = dead_end_count++ % MOST_DEAD_ENDS;
    dead_ends[slot].start = mapping.start;
    dead_ends[slot].end = mapping.end;
    dead_ends[slot].until = now + DEAD_END_LIFE;
    return false;
}

uint64_t lc_unlisted_fingerprint(const lc_unwind_code *code) {
    size_t size = LC_MIN(code->end - code->start, (uint64_t)LC_PAGE);
    return lc_is_readable(code->start, size) ? lc_hash_bytes(lc_pointer_to(code->start), size) : 0;
}
