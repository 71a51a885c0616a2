/* Stands for a mimalloc that is linked in, which distributions ship no archive for: it has its names, its prefix for
   messages, and its way of reserving a gigabyte. */
#include <stdio.h>
#include <sys/mman.h>

void *mi_malloc(size_t size) {
    static char *next;
    if (!next) next = mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (next == MAP_FAILED) fputs("mimalloc: unable to allocate OS memory\n", stderr);
    return (next += size) - size;
}

void mi_free(void *block) {
    (void)block;
}
