#include "agent/heap/allocators.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/code/code.h"
#include "agent/code/private_symbols.h"
#include "agent/heap/heap.h"
#include "agent/sample/threads.h"
#include "agent/support/probe.h"
#include "base/hash.h"
#include "base/memory.h"

/* The functions that call mmap in mimalloc, jemalloc (plain, and with Rust's prefix) and rpmalloc start so. */
static const char *const function_starts[] = {
    "mi_", "_mi_", "unix_mmap", "je_", "_rjem_", "pages_map", "pages_boot", "pages_commit", "os_pages_", "_rpmalloc_",
};
/* The mangled names of those in tcmalloc, snmalloc and TBB hold one of these. */
static const char *const function_parts[] = {"tcmalloc", "TCMalloc", "MmapSysAllocator", "snmalloc", "3rml8internal"};
/* Parts of an allocator's messages, which are still there when its symbols have been stripped. */
static const char *const messages[] = {"mimalloc: ", "<jemalloc>: ", "TCMALLOC_"};

static bool is_allocators_function(const char *name) {
    for (size_t i = 0; i < LC_COUNT_OF(function_starts); i++)
        if (strncmp(name, function_starts[i], strlen(function_starts[i])) == 0) return true;
    for (size_t i = 0; i < LC_COUNT_OF(function_parts); i++)
        if (strstr(name, function_parts[i])) return true;
    return false;
}

static bool is_named_as_allocator(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return strncmp(name, "lib", strlen("lib")) == 0 && strstr(name, "malloc");
}

static bool holds_known_allocator(const lc_loaded_elf *elf) {
    for (const Elf64_Phdr *segment = elf->segments; segment < elf->segments + elf->segment_count; segment++) {
        uint64_t start = elf->bias + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) || !lc_is_readable(start, segment->p_filesz))
            continue;
        for (size_t i = 0; i < LC_COUNT_OF(messages); i++)
            if (memmem(lc_pointer_to(start), segment->p_filesz, messages[i], strlen(messages[i]))) return true;
    }
    return false;
}

static bool exports_malloc(const lc_loaded_elf *elf) {
    for (const Elf64_Phdr *segment = elf->segments; segment < elf->segments + elf->segment_count; segment++) {
        if (segment->p_type != PT_DYNAMIC) continue;
        lc_dynamic dynamic = lc_dynamic_read(elf->bias, lc_pointer_to(elf->bias + segment->p_vaddr));
        return lc_dynamic_address_of(&dynamic, "malloc");
    }
    return false;
}

static bool judge(lc_agent_thread *thread, uint64_t call, bool reserves) {
    lc_loaded_elf elf;
    lc_code_thread searcher = lc_code_thread_of(thread);
    const char *path = lc_libraries_file_at(&searcher, call, &elf);
    if (!path) return false;
    char function[128];
    bool is_named = lc_name_function_at(&elf, path, call, function, sizeof function);
    if (is_named_as_allocator(path) || (is_named && is_allocators_function(function))) return true;
    bool has_malloc = !elf.file && exports_malloc(&elf);
    if (!has_malloc && (is_named || !reserves)) return false;
    /* With an allocator that we do not know, there is no telling its mappings from the rest of the object's. Those that
       we know ask for MAP_NORESERVE, which is the only sign left once the names have been stripped. */
    return holds_known_allocator(&elf) ? reserves && !is_named : has_malloc;
}

bool lc_is_allocators_mapping(const void *caller, int flags) {
    /* Each is a key, with the answer in its lowest bit. */
    static _Atomic uint64_t answers[512];
    bool reserves = flags & MAP_NORESERVE;
    uint64_t key = (lc_hash_word((uintptr_t)caller * 2 + reserves) | 2) & ~(uint64_t)1;
    _Atomic uint64_t *slot = &answers[(key >> 2) % LC_COUNT_OF(answers)];
    uint64_t known = *slot;
    if ((known & ~(uint64_t)1) == key) return known & 1;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return lc_is_allocator_code(caller);
    int saved = errno;
    bool answer = judge(thread, (uintptr_t)caller - 1, reserves);
    errno = saved;
    lc_thread_leave(thread);
    *slot = key | answer;
    return answer;
}
