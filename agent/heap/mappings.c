/* A mapping costs a system call, so every one is recorded. */
#include <stdarg.h>
#include <sys/mman.h>

#include "agent/heap/allocators.h"
#include "agent/heap/events.h"
#include "agent/heap/heap.h"
#include "agent/support/probe.h"

static void note_mapping(const void *start, size_t size) {
    lc_note_allocation(&(lc_allocation){.address = start, .size = size, .probability = 1, .is_mapping = true});
}

static void *hooked_mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    void *start = mmap(hint, size, protection, flags, fd, offset);
    const void *caller = __builtin_return_address(0);
    if (start == MAP_FAILED || lc_is_runtime_allocator_code(caller)) return start;
    /* Address space that cannot be written is only reserved. */
    if ((flags & MAP_ANONYMOUS) && (protection & PROT_WRITE) && !lc_is_allocators_mapping(caller, flags))
        note_mapping(start, size);
    else if (flags & MAP_FIXED)
        lc_note_unmapping(start, size);
    return start;
}

static int hooked_munmap(void *start, size_t size) {
    if ((uintptr_t)start % LC_PAGE == 0 && !lc_is_runtime_allocator_code(__builtin_return_address(0)))
        lc_note_unmapping(start, size);
    return munmap(start, size);
}

static void *hooked_mremap(void *old, size_t old_size, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *start = mremap(old, old_size, size, flags, flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL);
    va_end(rest);
    if (start == MAP_FAILED || lc_is_runtime_allocator_code(__builtin_return_address(0))) return start;
    if (lc_note_unmapping(old, old_size)) note_mapping(start, size);
    return start;
}

#define hooked_mmap64 hooked_mmap

const lc_hook lc_mapping_hooks[] = {LC_HOOK(mmap), LC_HOOK(mmap64), LC_HOOK(munmap), LC_HOOK(mremap), {0}};
