/* Truth: each function by_NAME() allocates 4096 bytes N times in that way, and frees them. The others say their own.
   Usage: alloc_family N */
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <thread>

#include "keep.h"

constexpr size_t SIZE = 4096;
constexpr std::align_val_t WIDE{64};
static char text[SIZE];
static void *aligned;
static volatile size_t too_much = SIZE_MAX / 2;

#define WAYS(X)                                                                                                        \
    X(malloc, malloc(SIZE), free(block))                                                                               \
    X(calloc, calloc(4, SIZE / 4), free(block))                                                                        \
    X(realloc, realloc(keep(nullptr), SIZE), free(block))                                                              \
    X(reallocarray, reallocarray(keep(nullptr), 4, SIZE / 4), free(block))                                             \
    X(strdup, strdup(text), free(block))                                                                               \
    X(strndup, strndup(text, SIZE), free(block))                                                                       \
    X(aligned_alloc, aligned_alloc(64, SIZE), free(block))                                                             \
    X(memalign, memalign(64, SIZE), free(block))                                                                       \
    X(posix_memalign, posix_memalign(&aligned, 64, SIZE) ? nullptr : aligned, free(block))                             \
    X(valloc, valloc(SIZE), free(block))                                                                               \
    X(new, operator new(SIZE), operator delete(block))                                                                 \
    X(new_sized, operator new(SIZE), operator delete(block, SIZE))                                                     \
    X(new_nothrow, operator new(SIZE, std::nothrow), operator delete(block, std::nothrow))                             \
    X(new_wide, operator new(SIZE, WIDE), operator delete(block, WIDE))                                                \
    X(new_wide_sized, operator new(SIZE, WIDE), operator delete(block, SIZE, WIDE))                                    \
    X(new_wide_nothrow, operator new(SIZE, WIDE, std::nothrow), operator delete(block, WIDE, std::nothrow))            \
    X(array, operator new[](SIZE), operator delete[](block))                                                           \
    X(array_sized, operator new[](SIZE), operator delete[](block, SIZE))                                               \
    X(array_nothrow, operator new[](SIZE, std::nothrow), operator delete[](block, std::nothrow))                       \
    X(array_wide, operator new[](SIZE, WIDE), operator delete[](block, WIDE))                                          \
    X(array_wide_sized, operator new[](SIZE, WIDE), operator delete[](block, SIZE, WIDE))                              \
    X(array_wide_nothrow, operator new[](SIZE, WIDE, std::nothrow), operator delete[](block, WIDE, std::nothrow))

/* All are live at once, so that a free that is missed cannot be made up for when its address comes again. */
#define DEFINE(name, allocate, release)                                                                                \
    NOINLINE void by_##name(long times) {                                                                              \
        void *last = nullptr;                                                                                          \
        for (long i = 0; i < times; i++) {                                                                             \
            void *block = keep(allocate);                                                                              \
            *static_cast<void **>(block) = last;                                                                       \
            last = block;                                                                                              \
        }                                                                                                              \
        for (void *block; (block = last);) {                                                                           \
            last = *static_cast<void **>(block);                                                                       \
            release;                                                                                                   \
        }                                                                                                              \
        NO_TAIL_CALL();                                                                                                \
    }
WAYS(DEFINE)

/* One allocation of 777 bytes, which leaks. */
NOINLINE void failing() {
    void *block = keep(malloc(777));
    errno = 0;
    REQUIRE(!keep(malloc(too_much)));
    int cause = errno;
    REQUIRE(!keep(calloc(too_much, 4)) && !keep(realloc(keep(block), too_much)));
    REQUIRE(!keep(reallocarray(keep(block), too_much + 1, 2)));
    REQUIRE(posix_memalign(&block, 3, 8) == EINVAL);
    REQUIRE(mmap(nullptr, too_much, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED && errno == ENOMEM);
    errno = cause;
}

/* Two allocations of no bytes. */
NOINLINE void empty() {
    errno = EDOM;
    void *first = keep(malloc(0)), *second = keep(calloc(0, 0));
    REQUIRE(first && second && first != second);
    free(first);
    free(second);
    free(keep(nullptr));
    REQUIRE(errno == EDOM);
}

NOINLINE bool throws() {
    try {
        keep(operator new(too_much));
        return false;
    } catch (const std::bad_alloc &) {
        return true;
    }
}

#define MAP(pages, protection)                                                                                         \
    static_cast<char *>(keep(mmap(nullptr, pages * SIZE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)))

/* Ten pages, of which seven leak. */
NOINLINE void punched() {
    REQUIRE(munmap(MAP(10, PROT_READ | PROT_WRITE) + 2 * SIZE, 3 * SIZE) == 0);
    REQUIRE(MAP(1000, PROT_NONE) != MAP_FAILED);
}

/* Four pages and then forty, which leak. */
NOINLINE void remapped() {
    REQUIRE(mremap(MAP(4, PROT_READ | PROT_WRITE), 4 * SIZE, 40 * SIZE, MREMAP_MAYMOVE) != MAP_FAILED);
}

/* Three blocks of 5000 bytes, which another thread frees: as it runs, and in both kinds of destructor. */
NOINLINE void handed_over(void **blocks) {
    for (int i = 0; i < 3; i++) blocks[i] = keep(malloc(5000));
}

static void receive(void **blocks) {
    static thread_local struct Owner {
        void *block;
        ~Owner() {
            free(block);
        }
    } owner;
    pthread_key_t key;
    pthread_key_create(&key, free);
    pthread_setspecific(key, blocks[0]);
    owner.block = blocks[1];
    free(blocks[2]);
}

int main(int argc, char **argv) {
    memset(text, 'x', SIZE - 1);
#define CALL(name, allocate, release) by_##name(arg_or(argc, argv, 1, 10));
    WAYS(CALL)
    failing();
    printf("errno %d\n", errno);
    empty();
    /* mimalloc's operator new aborts instead where it was built as C. */
    if (argc > 2) REQUIRE(throws());
    punched();
    remapped();
    void *blocks[3];
    handed_over(blocks);
    std::thread(receive, blocks).join();
}
