/* Executables and libraries, found through the loader's list for debuggers, which is read without its lock. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/code/code.h"
#include "agent/code/loaded_elf.h"
#include "agent/code/unlisted.h"
#include "agent/support/channel.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "agent/support/proc_maps.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/runtime.h"

enum { MOST_SEGMENTS = 4096, LONGEST_LIST = 1 << 14 };
enum { VACANT, CHANGING, LIVE };

/* An executable segment. Only `state` and `announced_in` change while it is live. */
typedef struct {
    _Atomic uint32_t state;
    _Atomic uint32_t announced_in; /* an image */
    lc_unwind_code code;
    lc_loaded_elf elf;
    const struct link_map *map; /* NULL for the program and the vDSO, which stay, and for what is unlisted */
    bool is_unlisted;
    uint64_t fingerprint, name_hash;
} segment;

LC_DEFINE_SPARSE_ARRAY(segment, segment, MOST_SEGMENTS, 64)
/* Those before it are mapped. */
static _Atomic uint32_t segment_limit;
static lc_loaded_elf program, vdso;
static _Atomic uint32_t threads_in_dlclose;
static atomic_bool has_seen_runtime;

static int note_program(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    program =
        (lc_loaded_elf){.bias = object->dlpi_addr, .segments = object->dlpi_phdr, .segment_count = object->dlpi_phnum};
    return 1;
}

void lc_libraries_begin_image(void) {
    threads_in_dlclose = 0;
    if (program.segments) return;
    segment_mapped(0); /* now, because a program may later leave no memory, and no stack can be walked without it */
    dl_iterate_phdr(note_program, NULL);
    if (!lc_loaded_elf_at(getauxval(AT_SYSINFO_EHDR), &vdso)) vdso = (lc_loaded_elf){0};
}

bool lc_libraries_include_runtime(void) {
    return has_seen_runtime;
}

/* Another thread may be freeing the list's nodes, so each is checked, and the walk is bounded. */
typedef struct {
    const struct link_map *map;
    unsigned steps;
} list_walk;

static const struct link_map *next_library(list_walk *walk) {
    const struct link_map *map = walk->steps ? walk->map->l_next : _r_debug.r_map;
    if (++walk->steps > LONGEST_LIST || !lc_is_readable((uintptr_t)map, sizeof *map)) return NULL;
    return walk->map = map;
}

/* Its length, or 0 if it cannot be read. */
static size_t name_length(const struct link_map *map) {
    const char *name = map->l_name;
    for (size_t length = 0; length < PATH_MAX; length++) {
        if ((!length || (uintptr_t)(name + length) % LC_PAGE == 0) && !lc_is_readable((uintptr_t)(name + length), 1))
            return 0;
        if (!name[length]) return length;
    }
    return 0;
}

static uint64_t hash_name(const struct link_map *map) {
    return lc_hash_bytes(map->l_name, name_length(map));
}

bool lc_names_descriptor(const char *name) {
    return strncmp(name, "/proc/", strlen("/proc/")) == 0 || strncmp(name, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

/* The name that a file was loaded by, which need not be terminated within its length. */
typedef struct {
    const char *text;
    size_t length;
    bool is_fresh; /* the file has only just been loaded */
} loaded_name;

static const char *path_from_here(loaded_name name, char path[PATH_MAX]) {
    long folder = name.length && name.text[0] != '/' ? syscall(SYS_getcwd, path, PATH_MAX) : 0;
    if (folder < 0 || (size_t)folder + name.length >= PATH_MAX) return "";
    if (folder) path[folder - 1] = '/';
    memcpy(path + folder, name.text, name.length);
    path[(size_t)folder + name.length] = '\0';
    return path;
}

/* Asking the kernel is slow. It is spared where the name is good from any folder and process, and is either fresh or
   can be checked by the recorder against a build id. */
static const char *path_of_file(loaded_name name, lc_wire_code *record, char path[PATH_MAX]) {
    bool name_serves = name.length && name.text[0] == '/' && !lc_names_descriptor(name.text) &&
                       (name.is_fresh || record->build_id_length);
    lc_own_mapping mapping;
    if (name_serves || !lc_own_mapping_at(record->start, &mapping, path) || path[0] != '/')
        return path_from_here(name, path);
    record->is_deleted = mapping.deleted;
    return path;
}

static lc_wire_code describe(const lc_loaded_elf *elf, uint64_t start, uint64_t end) {
    lc_wire_code record = {.start = start, .end = end, .bias = elf->bias};
    record.build_id_length = lc_loaded_elf_build_id(elf, record.build_id);
    return record;
}

static const char *path_of(const segment *found, lc_wire_code *record, char path[PATH_MAX]) {
    if (found->elf.segments == vdso.segments) return "[vdso]";
    if (found->map)
        return path_of_file((loaded_name){found->map->l_name, name_length(found->map), false}, record, path);
    if (found->is_unlisted) return path_of_file((loaded_name){"", 0, false}, record, path);
    /* With no interpreter's base, the loader itself was run, and was given the program's name. */
    ssize_t length = getauxval(AT_BASE) ? readlink("/proc/self/exe", path, PATH_MAX - 1) : 0;
    if (length <= 0)
        return path_of_file((loaded_name){program_invocation_name, strlen(program_invocation_name), false}, record,
                            path);
    path[length] = '\0';
    record->is_deleted = lc_strip_deleted_mark(path);
    return path;
}

static bool announce(segment *found, const lc_code_thread *thread) {
    if (found->announced_in == thread->image) return true;
    lc_wire_code record = describe(&found->elf, found->code.start, found->code.end);
    const Elf64_Ehdr *header = NULL;
    if (found->elf.segments == vdso.segments) {
        header = lc_pointer_to(vdso.bias);
        record.kind = LC_CODE_MEMORY;
        record.byte_count = header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize;
        if (!lc_is_readable(vdso.bias, record.byte_count)) record.byte_count = 0;
    }
    const char *path = path_of(found, &record, thread->path);
    if (lc_runtime_claiming(path) != LC_RUNTIME_COUNT) has_seen_runtime = true;
    if (!lc_code_announce(thread, &record, path, header)) return false;
    found->announced_in = thread->image;
    return true;
}

void lc_libraries_announce_file(const lc_code_thread *thread, const lc_loaded_elf *elf, const char *name) {
    for (const Elf64_Phdr *code = elf->segments; code < elf->segments + elf->segment_count; code++) {
        if (code->p_type != PT_LOAD || !(code->p_flags & PF_X) || !code->p_filesz) continue;
        uint64_t start = elf->bias + code->p_vaddr;
        lc_wire_code record = describe(elf, start, start + code->p_filesz);
        const char *path = path_of_file((loaded_name){name, strlen(name), true}, &record, thread->path);
        lc_code_announce(thread, &record, path, NULL);
        return;
    }
}

static void retire(segment *old) {
    uint32_t live = LIVE;
    if (atomic_compare_exchange_strong(&old->state, &live, CHANGING)) lc_rule_cache_forget(lc_code_rules());
}

static void give_to_unwinder(const segment *found, lc_unwind_code *code) {
    *code = found->code;
    /* The instructions are read for addresses that may only be left over on the stack, in a library that is going. */
    bool can_vanish = found->map || (found->is_unlisted && !found->elf.file);
    if (can_vanish && threads_in_dlclose) code->text = (lc_memory_window){0};
}

/* glibc unloads some libraries without calling dlclose. */
static bool is_still_mapped(const segment *known) {
    if (known->is_unlisted) return lc_unlisted_fingerprint(&known->code) == known->fingerprint;
    lc_loaded_elf now;
    return !known->map ||
           (lc_loaded_elf_at(known->elf.bias, &now) && lc_loaded_elf_fingerprint(&now) == known->fingerprint);
}

bool lc_libraries_find_known(lc_code_search *search, uint64_t address, lc_unwind_code *code) {
    for (uint32_t i = 0, limit = segment_limit; i < limit; i++) {
        segment *known = segment_if_mapped(i);
        if (known->state != LIVE || address < known->code.start || address >= known->code.end) continue;
        if (!is_still_mapped(known)) {
            retire(known);
            continue;
        }
        give_to_unwinder(known, code);
        return announce(known, &search->thread);
    }
    return false;
}

static segment *claim_segment(void) {
    for (uint32_t i = 0; i < MOST_SEGMENTS; i++) {
        uint32_t vacant = VACANT, limit = segment_limit;
        segment *each = segment_mapped(i);
        if (!each) break;
        if (each->state != VACANT || !atomic_compare_exchange_strong(&each->state, &vacant, CHANGING)) continue;
        while (limit <= i && !atomic_compare_exchange_weak(&segment_limit, &limit, i + 1)) continue;
        return each;
    }
    return NULL;
}

/* Two threads may add the same segment at once, which does no harm. */
static bool keep_segment(const lc_code_thread *thread, const segment *found, lc_unwind_code *code) {
    segment *added = claim_segment();
    if (!added) return false;
    added->code = found->code;
    added->elf = found->elf;
    added->map = found->map;
    added->is_unlisted = found->is_unlisted;
    added->fingerprint = found->fingerprint;
    added->name_hash = found->map ? hash_name(found->map) : 0;
    added->announced_in = 0;
    if (!added->code.eh_frame_hdr) {
        lc_wire_code record = describe(&added->elf, added->code.start, added->code.end);
        const char *path = path_of(added, &record, thread->path);
        if (!record.is_deleted) lc_loaded_elf_index_tables(&added->elf, path, &added->code);
    }
    give_to_unwinder(added, code);
    bool announced = announce(added, thread);
    added->state = LIVE;
    return announced;
}

static bool add_segment(const lc_code_thread *thread, const lc_loaded_elf *elf, const struct link_map *map,
                        uint64_t address, lc_unwind_code *code) {
    segment found = {.elf = *elf, .map = map};
    if (!lc_loaded_elf_code(elf, address, &found.code)) return false;
    found.fingerprint = lc_loaded_elf_fingerprint(elf);
    return keep_segment(thread, &found, code);
}

bool lc_libraries_find_new(lc_code_search *search, uint64_t address, lc_unwind_code *code) {
    if (address >= search->gap_start && address < search->gap_end) return false;
    if (add_segment(&search->thread, &program, NULL, address, code)) return true;
    if (add_segment(&search->thread, &vdso, NULL, address, code)) return true;

    const struct link_map *below = NULL;
    uint64_t above = UINT64_MAX;
    list_walk walk = {0};
    for (const struct link_map *map; (map = next_library(&walk));) {
        if (map->l_addr > address) above = LC_MIN(above, map->l_addr);
        if (map->l_addr <= address && (!below || map->l_addr > below->l_addr)) below = map;
    }
    /* Code comes before its dynamic section. A library that the address lies beyond may be vanishing just now. */
    bool beyond = !below || address > (uintptr_t)below->l_ld;
    lc_loaded_elf elf;
    if (below && !(beyond && threads_in_dlclose) && lc_loaded_elf_at(below->l_addr, &elf) &&
        add_segment(&search->thread, &elf, below, address, code))
        return true;
    if (below && beyond) {
        search->gap_start = (uintptr_t)below->l_ld;
        search->gap_end = above;
    }
    return false;
}

bool lc_libraries_find_unlisted(lc_code_search *search, uint64_t address, lc_unwind_code *code) {
    segment found = {.is_unlisted = true};
    if (threads_in_dlclose || !lc_unlisted_find(address, &found.elf, &found.code, search->thread.path)) return false;
    found.fingerprint = lc_unlisted_fingerprint(&found.code);
    return keep_segment(&search->thread, &found, code);
}

const char *lc_libraries_file_at(const lc_code_thread *thread, uint64_t address, lc_loaded_elf *elf) {
    if (!lc_code_find(&(lc_code_search){.thread = *thread}, address, &(lc_unwind_code){0})) return NULL;
    for (uint32_t i = 0, limit = segment_limit; i < limit; i++) {
        const segment *known = segment_if_mapped(i);
        if (known->state != LIVE || address < known->code.start || address >= known->code.end) continue;
        *elf = known->elf;
        lc_wire_code record = describe(elf, known->code.start, known->code.end);
        return path_of(known, &record, thread->path);
    }
    return NULL;
}

void lc_libraries_visit_if_changed(uint64_t *version, void (*visit)(const lc_dynamic *dynamic)) {
    if (threads_in_dlclose || _r_debug.r_state != RT_CONSISTENT) return;
    uint64_t now = 0;
    list_walk walk = {0};
    for (const struct link_map *map; (map = next_library(&walk));) now = lc_hash_word(now ^ (uintptr_t)map->l_ld);
    if (now == *version) return;
    *version = now;
    walk = (list_walk){0};
    for (const struct link_map *map; (map = next_library(&walk));) {
        if (!lc_is_readable((uintptr_t)map->l_ld, sizeof *map->l_ld)) continue;
        lc_dynamic dynamic = lc_dynamic_read(map->l_addr, map->l_ld);
        if (lc_is_readable((uintptr_t)dynamic.symbols, sizeof *dynamic.symbols)) visit(&dynamic);
    }
}

static bool is_listed(const segment *known) {
    const struct link_map *map = _r_debug.r_map;
    while (map && map != known->map) map = map->l_next;
    return map && map->l_addr == known->elf.bias && hash_name(map) == known->name_hash;
}

/* Runs under the loader's lock, so the list holds still. */
static int retire_unloaded(struct dl_phdr_info *object, size_t size, void *wait_for_walks) {
    (void)object, (void)size;
    for (uint32_t i = 0, limit = segment_limit; i < limit; i++) {
        segment *known = segment_if_mapped(i);
        if (known->state != LIVE || (known->map ? is_listed(known) : is_still_mapped(known))) continue;
        retire(known);
        (*(void (**)(void))wait_for_walks)();
        lc_rule_cache_forget(lc_code_rules());
        known->state = VACANT;
    }
    return 1;
}

void lc_libraries_begin_unload(void (*wait_for_walks)(void)) {
    threads_in_dlclose++;
    wait_for_walks();
}

void lc_libraries_end_unload(void (*wait_for_walks)(void)) {
    dl_iterate_phdr(retire_unloaded, (void *)&wait_for_walks);
    if (threads_in_dlclose) threads_in_dlclose--;
}
