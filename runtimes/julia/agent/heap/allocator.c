#include "runtimes/julia/agent/heap/allocator.h"

#include <malloc.h>

#include "agent/code/private_symbols.h"
#include "agent/support/probe.h"

enum { TAG = 8, ALIGNMENT = 16, CACHE_LINE = 64, BIG_HEADER = 64, MOST_POOLED = 4096 };

lc_extent lc_julia_parts[LC_JL_PART_COUNT];

/* The smallest size class that holds so many words. */
static uint16_t class_of_words[MOST_POOLED / TAG + 1];
static size_t largest_class;

static bool read_size_classes(lc_extent table) {
    const int *classes = lc_pointer_to(table.start);
    size_t words = 0;
    for (size_t i = 0; i < table.size / sizeof *classes; i++) {
        if (classes[i] <= (int)largest_class || classes[i] > MOST_POOLED || classes[i] % TAG) return false;
        largest_class = (size_t)classes[i];
        while (words * TAG <= largest_class) class_of_words[words++] = (uint16_t)largest_class;
    }
    return largest_class && largest_class % ALIGNMENT == 0;
}

#define PART_NAME(number, name) name,
static const char *const names[] = {LC_JULIA_ALLOCATOR_PARTS(PART_NAME)};

bool lc_julia_hook_part(lc_julia_part part, lc_any_function *replacement, lc_original *original) {
    static lc_hook hooks[LC_JL_PART_COUNT];
    hooks[part] = (lc_hook){names[part], replacement, original, .at_entry = true};
    return lc_hook_entry(&hooks[part], lc_julia_parts[part].start);
}

bool lc_julia_find_allocator(const void *inside) {
    lc_find_private_symbols(inside, names, lc_julia_parts, LC_JL_PART_COUNT);
    const lc_extent *parts = lc_julia_parts;
    return parts[LC_JL_REPORT].size && parts[LC_JL_REPORTS_ENABLED].size == sizeof(int) &&
           (parts[LC_JL_SMALL_ALLOC].size || parts[LC_JL_POOL_ALLOC].size) && parts[LC_JL_BUFFER_MALLOC].size &&
           read_size_classes(parts[LC_JL_SIZE_CLASSES]);
}

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

static size_t object_size(size_t fields, size_t alignment) {
    if (fields + TAG > largest_class) return round_up(fields + BIG_HEADER, CACHE_LINE);
    return class_of_words[fields ? round_up(fields + TAG, alignment) / TAG : 1];
}

/* It holds its length and a final zero, and may use the classes that are too loosely aligned for other objects. */
size_t lc_julia_string_size(size_t length) {
    return object_size(sizeof length + length + 1, TAG);
}

size_t lc_julia_buffer_size(size_t bytes) {
    return round_up(bytes, CACHE_LINE);
}

size_t lc_julia_counted_size(void *block, size_t reported, const void *reporter) {
    if (lc_julia_part_holds(LC_JL_SMALL_ALLOC, reporter) || lc_julia_part_holds(LC_JL_POOL_ALLOC, reporter) ||
        lc_julia_part_holds(LC_JL_POOL_ALLOC_TYPED, reporter))
        return reported;
    if (lc_julia_part_holds(LC_JL_BIG_ALLOC, reporter) || lc_julia_part_holds(LC_JL_BIG_ALLOC_TYPED, reporter))
        return object_size(reported - TAG, ALIGNMENT);
    if (lc_julia_part_holds(LC_JL_ALLOC_STRING, reporter)) return lc_julia_string_size(reported);
    if (lc_julia_part_holds(LC_JL_BUFFER_MALLOC, reporter))
        return lc_julia_parts[LC_JL_USABLE_SIZE].size ? malloc_usable_size(block) : lc_julia_buffer_size(reported);
    return object_size(reported, ALIGNMENT);
}
