/* other_allocator LIBRARY MALLOC FREE: finds those two functions in the library. `by_allocator` takes 1000 blocks of
   1000 bytes through them, and keeps 10. `by_mapping` maps 3 MiB itself, and `by_reserving` 5 MiB with MAP_NORESERVE.
   With -DLINKED_MALLOC=NAME and -DLINKED_FREE=NAME it calls those, and takes no arguments. */
#include <dlfcn.h>
#include <stddef.h>
#include <sys/mman.h>

#ifdef LINKED_MALLOC
void *LINKED_MALLOC(size_t size);
void LINKED_FREE(void *block);
#endif

static void *volatile kept;

static __attribute__((noinline)) void by_allocator(void *(*allocate)(size_t, int), void (*release)(void *, int)) {
    for (int i = 0; i < 1000; i++) {
        kept = allocate(1000, 0);
        if (i >= 10) release(kept, 0);
    }
}

static __attribute__((noinline)) void by_mapping(void) {
    kept = mmap(NULL, 3 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static __attribute__((noinline)) void by_reserving(void) {
    kept = mmap(NULL, 5 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

int main(int count, char **words) {
#ifdef LINKED_MALLOC
    void *allocate = LINKED_MALLOC, *release = LINKED_FREE;
#else
    void *library = count > 3 ? dlopen(words[1], RTLD_NOW) : NULL;
    if (!library) return 9;
    void *allocate = dlsym(library, words[2]), *release = dlsym(library, words[3]);
#endif
    by_allocator(allocate, release);
    by_mapping();
    by_reserving();
    return 0;
}
