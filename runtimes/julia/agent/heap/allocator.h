/* The parts of Julia's allocator, found by name in the running build, and the sizes that it counts. */
#ifndef LC_RUNTIMES_JULIA_AGENT_HEAP_ALLOCATOR_H
#define LC_RUNTIMES_JULIA_AGENT_HEAP_ALLOCATOR_H

#include "agent/hook/hook.h"

/* Each version of Julia has only some of them. */
#define LC_JULIA_ALLOCATOR_PARTS(X)                                                                                    \
    X(REPORT, "_maybe_record_alloc_to_profile")                                                                        \
    X(REPORTS_ENABLED, "g_alloc_profile_enabled")                                                                      \
    X(SIZE_CLASSES, "jl_gc_sizeclasses")                                                                               \
    X(COUNT_BYTES, "jl_gc_count_allocd")                                                                               \
    X(ADD_PAGE, "gc_add_page")                                                                                         \
    X(SMALL_ALLOC, "ijl_gc_small_alloc")                                                                               \
    X(POOL_ALLOC, "ijl_gc_pool_alloc")                                                                                 \
    X(POOL_ALLOC_TYPED, "ijl_gc_pool_alloc_instrumented")                                                              \
    X(BIG_ALLOC, "ijl_gc_big_alloc")                                                                                   \
    X(BIG_ALLOC_TYPED, "ijl_gc_big_alloc_instrumented")                                                                \
    X(ALLOC_STRING, "ijl_alloc_string")                                                                                \
    X(REALLOC_STRING, "jl_gc_realloc_string")                                                                          \
    X(BUFFER_MALLOC, "ijl_gc_managed_malloc")                                                                          \
    X(BUFFER_REALLOC, "ijl_gc_managed_realloc")                                                                        \
    X(USABLE_SIZE, "memory_block_usable_size")                                                                         \
    X(RESIZE_ARRAY, "array_resize_buffer")                                                                             \
    X(COUNTED_MALLOC, "ijl_gc_counted_malloc")                                                                         \
    X(COUNTED_CALLOC, "ijl_gc_counted_calloc")                                                                         \
    X(COUNTED_REALLOC, "ijl_gc_counted_realloc_with_old_size")

#define LC_PART_NUMBER(number, name) LC_JL_##number,
typedef enum { LC_JULIA_ALLOCATOR_PARTS(LC_PART_NUMBER) LC_JL_PART_COUNT } lc_julia_part;

/* Empty for a part that this Julia lacks. */
extern lc_extent lc_julia_parts[LC_JL_PART_COUNT] __attribute__((visibility("hidden")));

/* Given any address in libjulia-internal. False if a part that is needed is missing. Not signal-safe. */
bool lc_julia_find_allocator(const void *inside);

/* False if this Julia lacks the part, or it cannot be hooked. Not signal-safe. */
bool lc_julia_hook_part(lc_julia_part part, lc_any_function *replacement, lc_original *original);

/* Hooks a part with `hooked_what`, which calls it through `what`. */
#define LC_HOOK_PART(part, what) lc_julia_hook_part(LC_JL_##part, (lc_any_function *)hooked_##what, &(what))

static inline bool lc_julia_part_holds(lc_julia_part part, const void *address) {
    return lc_extent_holds(lc_julia_parts[part], address);
}

/* What `@allocated` counts for a new block. What the size that Julia reports includes depends on who reports it. */
size_t lc_julia_counted_size(void *block, size_t reported, const void *reporter);
/* The same for a string of this length, and for the buffer of an array. */
size_t lc_julia_string_size(size_t length);
size_t lc_julia_buffer_size(size_t bytes);

#endif
