/* The originals are called through pointers, which lead to whichever allocator the program uses. */
#include <stddef.h>
#include <string.h>

#include "agent/heap/block_filter.h"
#include "agent/heap/events.h"
#include "agent/heap/heap.h"
#include "agent/heap/sampling.h"

/* Where a hook's return address lies. That is so until it returns, even if it jumps to another function. */
typedef void *const *caller_place;
#define CALLER ((caller_place)__builtin_dwarf_cfa() - 1)

static _Thread_local lc_countdown countdown;
/* The last block that ran this thread's countdown out, until the next hook that could have been called for it begins.
 */
static _Thread_local const void *last_considered;
static _Thread_local bool is_inside_malloc;
static lc_extent allocator_code;

static __attribute__((noinline)) void *sample(void *block, size_t size, const void *caller) {
    double probability = lc_countdown_ran_out(&countdown, size);
    last_considered = block;
    if (probability == 0 || lc_is_runtime_allocator_code(caller)) return block;
    lc_note_allocation(&(lc_allocation){.address = block, .size = size, .probability = probability});
    return block;
}

static inline void *count_exactly(void *block, size_t size, caller_place caller) {
    last_considered = block;
    return lc_note_exact_block(block, size, caller);
}

static inline void *count(void *block, size_t size, caller_place caller) {
    if (block && lc_heap_sampling.is_exact) return count_exactly(block, size, caller);
    return block && lc_countdown_spend(&countdown, size) ? sample(block, size, *caller) : block;
}

static lc_original original_malloc, original_free;

static __attribute__((noinline)) void *malloc_and_count(size_t size, caller_place caller) {
    return count(((void *(*)(size_t))original_malloc.function)(size), size, caller);
}

static __attribute__((noinline, flatten)) void *malloc_and_count_exactly(size_t size, caller_place caller) {
    void *block = ((void *(*)(size_t))original_malloc.function)(size);
    return LC_LIKELY(block) ? count_exactly(block, size, caller) : NULL;
}

/* Most calls end in a jump to the original. A size of 0 wraps round, and so takes the long way. */
static void *hooked_malloc(size_t size) {
    if (LC_UNLIKELY(countdown.bytes_left <= 0) || LC_UNLIKELY(size - 1 >= (uint64_t)countdown.bytes_left - 1) ||
        LC_UNLIKELY(lc_countdown_is_stale(&countdown)))
        return lc_heap_sampling.is_exact ? malloc_and_count_exactly(size, CALLER) : malloc_and_count(size, CALLER);
    countdown.bytes_left -= (int64_t)size;
    return ((void *(*)(size_t))original_malloc.function)(size);
}

static __attribute__((noinline, flatten)) void release_and_free(void *block) {
    lc_note_free(block);
    ((void (*)(void *))original_free.function)(block);
}

static void hooked_free(void *block) {
    if (lc_free_needs_ledger(block))
        release_and_free(block);
    else
        ((void (*)(void *))original_free.function)(block);
}

/* One allocator's entry may call another, as glibc's realloc calls malloc for a null pointer. The inner call has then
   moved the countdown or run it out, and the outer one must not count the block again. */
static int64_t before_call(void) {
    last_considered = NULL;
    return countdown.bytes_left;
}

static void *count_once(void *block, size_t size, int64_t before, caller_place caller) {
    return countdown.bytes_left == before && last_considered != block && !is_inside_malloc ? count(block, size, caller)
                                                                                           : block;
}

/* A block that is resized counts as freed and allocated again, whether or not it moves. */
static inline void *resize(lc_original original, void *old, size_t second, size_t third, size_t size,
                           caller_place caller) {
    lc_site_entry was = lc_is_deferred(old) || lc_may_be_in_table(old) ? lc_note_free(old) : (lc_site_entry){0};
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

#define DEFINE_ALIGNING(name, unused)                                                                                  \
    static lc_original original_##name;                                                                                \
    static int hooked_##name(void **block, size_t alignment, size_t size) {                                            \
        int64_t before = before_call();                                                                                \
        int failure = ((int (*)(void **, size_t, size_t))original_##name.function)(block, alignment, size);            \
        if (!failure) count_once(*block, size, before, CALLER);                                                        \
        return failure;                                                                                                \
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
        if (lc_free_needs_ledger(block)) lc_note_free(block);                                                          \
        ((void (*)(void *, size_t, size_t))original_##name.function)(block, second, third);                            \
    }

/* C++'s operators are hooked only where the allocator brings its own. libstdc++'s call malloc and free.
   mimalloc also brings its own strdup and reallocarray. The names that end in x are jemalloc's. */
/* clang-format off */
#define ALLOCATING(X)                                                                                                  \
    X(calloc, first * second) X(aligned_alloc, second) X(memalign, second) X(valloc, first) X(pvalloc, first)          \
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

/* The names that mimalloc, jemalloc, tcmalloc and TBB have beside the standard ones, or in their place. */
#define OWN_ALLOCATING(X)                                                                                              \
    X(mi_malloc, first) X(mi_zalloc, first) X(mi_calloc, first * second) X(mi_mallocn, first * second)                 \
    X(mi_malloc_small, first) X(mi_zalloc_small, first) X(mi_malloc_aligned, first) X(mi_zalloc_aligned, first)        \
    X(mi_calloc_aligned, first * second) X(mi_aligned_alloc, second) X(mi_memalign, second)                            \
    X(mi_strdup, strlen(block) + 1) X(mi_new, first) X(mi_new_nothrow, first) X(mi_new_aligned, first)                 \
    X(mi_new_aligned_nothrow, first) X(mi_new_n, first * second) X(je_malloc, first) X(je_calloc, first * second)      \
    X(je_aligned_alloc, second) X(je_memalign, second) X(je_mallocx, first) X(tc_malloc, first)                        \
    X(tc_calloc, first * second) X(tc_memalign, second) X(tc_new, first) X(tc_newarray, first)                         \
    X(scalable_malloc, first) X(scalable_calloc, first * second) X(scalable_aligned_malloc, first)

#define OWN_FREEING(X)                                                                                                 \
    X(mi_free, ) X(mi_free_size, ) X(mi_free_aligned, ) X(mi_free_size_aligned, ) X(mi_cfree, ) X(je_free, )           \
    X(je_free_sized, ) X(je_free_aligned_sized, ) X(je_dallocx, ) X(je_sdallocx, ) X(tc_free, ) X(tc_free_sized, )     \
    X(tc_cfree, ) X(tc_delete, ) X(tc_delete_sized, ) X(tc_deletearray, ) X(tc_deletearray_sized, )                    \
    X(scalable_free, ) X(scalable_aligned_free, )

#define OWN_RESIZING(X)                                                                                                \
    X(mi_realloc, second) X(mi_reallocn, capped_product(second, third)) X(mi_realloc_aligned, second)                  \
    X(mi_rezalloc, second) X(mi_recalloc, capped_product(second, third)) X(je_realloc, second) X(je_rallocx, second)   \
    X(tc_realloc, second) X(scalable_realloc, second) X(scalable_aligned_realloc, second)

#define OWN_ALIGNING(X)                                                                                                \
    X(mi_posix_memalign, ) X(je_posix_memalign, ) X(tc_posix_memalign, ) X(scalable_posix_memalign, )
/* clang-format on */

ALLOCATING(DEFINE_ALLOCATING)
FREEING(DEFINE_FREEING)
RESIZING(DEFINE_RESIZING)
DEFINE_ALIGNING(posix_memalign, )
OWN_ALLOCATING(DEFINE_ALLOCATING)
OWN_FREEING(DEFINE_FREEING)
OWN_RESIZING(DEFINE_RESIZING)
OWN_ALIGNING(DEFINE_ALIGNING)

static void note_allocator(void) {
    if (!allocator_code.size) allocator_code = lc_extent_around(original_malloc.variable);
}

static lc_original forwarding_malloc;

static void *call_forwarding_malloc(size_t size) {
    is_inside_malloc = true;
    void *block = ((void *(*)(size_t))forwarding_malloc.function)(size);
    is_inside_malloc = false;
    return block;
}

/* The program's malloc may be a thin layer over one of these, as TBB's proxy is. Its hook counts a block before it
   knows whether an inner one will, so the inner one has to be told. */
static void note_own_names(void) {
    lc_any_function *entry = original_malloc.function;
    bool is_alias = entry == original_mi_malloc.function || entry == original_tc_malloc.function;
    if (!entry || is_alias || forwarding_malloc.function) return;
    forwarding_malloc.function = entry;
    original_malloc.function = (lc_any_function *)call_forwarding_malloc;
}

bool lc_is_allocator_code(const void *address) {
    return lc_extent_holds(allocator_code, address);
}

#define ROW(function, unused)                                                                                          \
    {.name = #function,                                                                                                \
     .replacement = (lc_any_function *)hooked_##function,                                                              \
     .original = &original_##function,                                                                                 \
     .requires_symbol = "malloc",                                                                                      \
     .on_found = note_allocator},

#define OWN_ROW(function, unused)                                                                                      \
    {.name = #function,                                                                                                \
     .replacement = (lc_any_function *)hooked_##function,                                                              \
     .original = &original_##function,                                                                                 \
     .on_found = note_own_names},

/* clang-format off */
const lc_hook lc_malloc_hooks[] = {
    ROW(malloc, ) ROW(free, ) ROW(posix_memalign, ) RESIZING(ROW) ALLOCATING(ROW) FREEING(ROW)
    OWN_ALLOCATING(OWN_ROW) OWN_FREEING(OWN_ROW) OWN_RESIZING(OWN_ROW) OWN_ALIGNING(OWN_ROW) {0},
};
/* clang-format on */
