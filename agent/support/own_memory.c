#include "agent/support/own_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support/probe.h"

/* By system call, because an allocator or a sanitizer may have its own mmap, which is not signal-safe. */
void *lc_map_zeroed(size_t bytes) {
    int saved = errno;
    long start =
        syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (start != -1) {
        syscall(SYS_madvise, start, bytes, MADV_NOHUGEPAGE); /* only a few pages are ever touched */
        syscall(SYS_munlock, start, bytes); /* after mlockall they would count against the program's limit */
    }
    errno = saved;
    return start == -1 ? NULL : lc_pointer_to((uint64_t)start);
}

void lc_unmap(void *start, size_t bytes) {
    int saved = errno;
    syscall(SYS_munmap, start, bytes);
    errno = saved;
}

void *lc_map_once(void *_Atomic *place, size_t bytes) {
    void *found = atomic_load_explicit(place, memory_order_acquire);
    void *fresh = found ? NULL : lc_map_zeroed(bytes);
    if (!fresh) return found;
    if (atomic_compare_exchange_strong(place, &found, fresh)) return fresh;
    lc_unmap(fresh, bytes);
    return found;
}
