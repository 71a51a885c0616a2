#include "runtimes/julia/agent/heap/overheads.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "agent/api.h"
#include "agent/support/probe.h"
#include "runtimes/julia/agent/tasks.h"

/* The first three allocate on behalf of their callers. */
enum { C_LIBRARY, CXX_LIBRARY, LOADER, CODEGEN, LLVM, LIBRARY_COUNT };

static lc_original landmarks[LLVM], runtime, collector;
static lc_extent code[LIBRARY_COUNT], allocator_code;
static _Atomic uint64_t ignored_task;

void linecost_ignore_allocations(bool ignore) {
    ignored_task = ignore ? lc_julia_pgcstack() : 0;
}

bool lc_julia_task_is_ignored(void) {
    return ignored_task && ignored_task == lc_julia_pgcstack();
}

static void note_allocator_code(void) {
    allocator_code = lc_extent_around(collector.variable);
}

bool lc_is_julia_allocator_code(const void *address) {
    return lc_extent_holds(allocator_code, address);
}

const lc_hook lc_julia_allocator_code_hooks[] = {
    {.name = "ijl_gc_collect", .original = &collector, .on_found = note_allocator_code},
    {0},
};

static size_t library_of(uint64_t frame) {
    size_t library = 0;
    while (library < LIBRARY_COUNT && !lc_extent_holds(code[library], lc_pointer_to(frame))) library++;
    return library;
}

/* The runtime lies under all of the program too, so only its direct calls count. The compiler lies under none of it. */
bool lc_is_julia_overhead(const uint64_t *frames, uint32_t count) {
    if (!runtime.variable) return false;
    if (lc_julia_task_is_ignored()) return true;
    uint32_t at = 0;
    while (at < count && library_of(frames[at]) <= LOADER) at++;
    if (at < count && lc_is_julia_allocator_code(lc_pointer_to(frames[at]))) return true;
    for (; at < count; at++) {
        size_t library = library_of(frames[at]);
        if (library == CODEGEN || library == LLVM) return true;
    }
    return false;
}

/* By its name, because Julia's build of it may have no GNU hash table in which to look a symbol up. */
static int find_llvm(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    if (!strstr(object->dlpi_name, "/libLLVM")) return 0;
    for (const Elf64_Phdr *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum; each++)
        if (each->p_type == PT_LOAD && (each->p_flags & PF_X))
            code[LLVM] = (lc_extent){object->dlpi_addr + each->p_vaddr, each->p_memsz};
    return 1;
}

static void find_code(void) {
    for (size_t i = 0; i < LLVM; i++) code[i] = lc_extent_around(landmarks[i].variable);
    dl_iterate_phdr(find_llvm, NULL);
}

#define LANDMARK(library, function)                                                                                    \
    { .name = (function), .original = &landmarks[library], .on_found = find_code }

const lc_hook lc_julia_overhead_hooks[] = {
    LANDMARK(C_LIBRARY, "gnu_get_libc_version"),
    LANDMARK(CXX_LIBRARY, "_ZSt9terminatev"),
    LANDMARK(LOADER, "__tls_get_addr"),
    LANDMARK(CODEGEN, "jl_init_codegen_impl"),
    {.name = "ijl_gc_collect", .original = &runtime},
    {0},
};
