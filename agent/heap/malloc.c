/* The originals are called through pointers, which lead to whichever allocator the program uses. */
#include <stddef.h>
#include <string.h>

#include "agent/heap/budget.h"
#include "agent/heap/events.h"
#include "agent/heap/native.h"
#include "agent/heap/presence.h"

/* Where a hook's return address lies. That is so until it returns, even if it jumps to another function. */
typedef void *const *caller_place;
#define CALLER ((caller_place)__builtin_dwarf_cfa() - 1)

static _Thread_local lc_countdown countdown;
/* The last block that ran this thread's countdown out, until the next hook that could have been called for it begins.
 */
static _Thread_local const void *last_weighed;
static lc_extent allocator_code;

static __attribute__((noinline)) void *sample(void *block, size_t size, const void *caller) {
    double chance = lc_countdown_ran_out(&countdown, size);
    last_weighed = block;
    if (chance == 0 || lc_is_collector_code(caller)) return block;
    lc_note_allocation(&(lc_allocation){.address = block, .size = size, .chance = chance});
    return block;
}

static inline void *count_exactly(void *block, size_t size, caller_place caller) {
    last_weighed = block;
    return lc_note_certain_block(block, size, caller);
}

static inline void *count(void *block, size_t size, caller_place caller) {
    if (block && lc_budget.is_exact) return count_exactly(block, size, caller);
    return block && lc_countdown_spend(&countdown, size) ? sample(block, size, *caller) : block;
}

static lc_original original_malloc, original_calloc, original_posix_memalign, original_free;

static __attribute__((noinline)) void *malloc_and_count(size_t size, caller_place caller) {
    return count(((void *(*)(size_t))original_malloc.function)(size), size, caller);
}

static __attribute__((noinline, flatten)) void *malloc_and_count_exactly(size_t size, caller_place caller) {
    void *block = ((void *(*)(size_t))original_malloc.function)(size);
    return LC_MOSTLY(block) ? count_exactly(block, size, caller) : NULL;
}

/* Most calls end in a jump to the original. A size of 0 wraps round, and so takes the long way. */
static void *hooked_malloc(size_t size) {
    if (LC_RARELY(countdown.bytes_left <= 0) || LC_RARELY(size - 1 >= (uint64_t)countdown.bytes_left - 1) ||
        LC_RARELY(lc_countdown_is_stale(&countdown)))
        return lc_budget.is_exact ? malloc_and_count_exactly(size, CALLER) : malloc_and_count(size, CALLER);
    countdown.bytes_left -= (int64_t)size;
    return ((void *(*)(size_t))original_malloc.function)(size);
}

static __attribute__((noinline, flatten)) void release_and_free(void *block) {
    lc_note_free(block);
    ((void (*)(void *))original_free.function)(block);
}

static void hooked_free(void *block) {
    if (lc_ending_needs_ledger(block))
        release_and_free(block);
    else
        ((void (*)(void *))original_free.function)(block);
}

/* One allocator's entry may call another, as glibc's realloc calls malloc for a null pointer. The inner call has then
   moved the countdown or run it out, and the outer one must not count the block again. */
static int64_t before_call(void) {
    last_weighed = NULL;
    return countdown.bytes_left;
}

static void *count_once(void *block, size_t size, int64_t before, caller_place caller) {
    return countdown.bytes_left == before && last_weighed != block ? count(block, size, caller) : block;
}

static void *hooked_calloc(size_t items, size_t size) {
    int64_t before = before_call();
    return count_once(((void *(*)(size_t, size_t))original_calloc.function)(items, size), items * size, before, CALLER);
}

/* A block that is resized counts as freed and allocated again, whether or not it moves. */
static inline void *resize(lc_original original, void *old, size_t second, size_t third, size_t size,
                           caller_place caller) {
    lc_entry was = lc_is_fleeting(old) || lc_may_be_filed(old) ? lc_note_free(old) : (lc_entry){0};
    int64_t before = before_call();
    void *block = ((void *(*)(void *, size_t, size_t))original.function)(old, second, third);
    if (!block && size && was.key) lc_note_still_live(was);
    return count_once(block, size, before, caller);
}

static size_t capped_product(size_t items, size_t size) {
    return __builtin_mul_overflow(items, size, &size) ? SIZE_MAX : size;
}

#define DEFINE_RESIZING(name, size)                                                                                    \
    static lc_original original_##name;                                                                                \
    static void *hooked_##name(void *old, size_t second, size_t third) {                                               \
        return resize(original_##name, old, second, third, size, CALLER);                                              \
    }

static int hooked_posix_memalign(void **block, size_t alignment, size_t size) {
    int64_t before = before_call();
    int failure = ((int (*)(void **, size_t, size_t))original_posix_memalign.function)(block, alignment, size);
    if (!failure) count_once(*block, size, before, CALLER);
    return failure;
}

/* The others take three words at most, and pass on whichever they have. */
#define DEFINE_ALLOCATING(name, size)                                                                                  \
    static lc_original original_##name;                                                                                \
    static void *hooked_##name(size_t first, size_t second, size_t third) {                                            \
        int64_t before = before_call();                                                                                \
        void *block = ((void *(*)(size_t, size_t, size_t))original_##name.function)(first, second, third);             \
        return block ? count_once(block, size, before, CALLER) : NULL;                                                 \
    }

#define DEFINE_FREEING(name, unused)                                                                                   \
    static lc_original original_##name;                                                                                \
    static void hooked_##name(void *block, size_t second, size_t third) {                                              \
        if (lc_ending_needs_ledger(block)) lc_note_free(block);                                                        \
        ((void (*)(void *, size_t, size_t))original_##name.function)(block, second, third);                            \
    }

/* C++'s operators are hooked only where the allocator brings its own. libstdc++'s call malloc and free.
   mimalloc also brings its own strdup and reallocarray. The names that end in x are jemalloc's. */
/* clang-format off */
#define ALLOCATING(X)                                                                                                  \
    X(aligned_alloc, second) X(memalign, second) X(valloc, first) X(pvalloc, first)                                    \
    X(strdup, strlen(block) + 1) X(strndup, strlen(block) + 1) X(mallocx, first)                                       \
    X(_Znwm, first) X(_ZnwmRKSt9nothrow_t, first) X(_ZnwmSt11align_val_t, first)                                       \
    X(_Znam, first) X(_ZnamRKSt9nothrow_t, first) X(_ZnamSt11align_val_t, first)                                       \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, first) X(_ZnamSt11align_val_tRKSt9nothrow_t, first)

#define FREEING(X)                                                                                                     \
    X(free_sized, ) X(free_aligned_sized, ) X(dallocx, ) X(sdallocx, )                                                 \
    X(_ZdlPv, ) X(_ZdlPvm, ) X(_ZdlPvRKSt9nothrow_t, ) X(_ZdlPvSt11align_val_t, ) X(_ZdlPvmSt11align_val_t, )          \
    X(_ZdaPv, ) X(_ZdaPvm, ) X(_ZdaPvRKSt9nothrow_t, ) X(_ZdaPvSt11align_val_t, ) X(_ZdaPvmSt11align_val_t, )          \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t, ) X(_ZdaPvSt11align_val_tRKSt9nothrow_t, )

#define RESIZING(X) X(realloc, second) X(reallocarray, capped_product(second, third)) X(rallocx, second)
/* clang-format on */

ALLOCATING(DEFINE_ALLOCATING)
FREEING(DEFINE_FREEING)
RESIZING(DEFINE_RESIZING)

static void note_allocator(void) {
    allocator_code = lc_extent_around(original_malloc.variable);
}

bool lc_is_allocator_code(const void *address) {
    return lc_extent_holds(allocator_code, address);
}

#define ROW(function, unused)                                                                                          \
    {.name = #function,                                                                                                \
     .replacement = (lc_any_function *)hooked_##function,                                                              \
     .original = &original_##function,                                                                                 \
     .beside = "malloc",                                                                                               \
     .on_found = note_allocator},

const lc_hook lc_malloc_hooks[] = {
    ROW(malloc, ) ROW(free, ) ROW(calloc, ) ROW(posix_memalign, ) RESIZING(ROW) ALLOCATING(ROW) FREEING(ROW){0},
};
