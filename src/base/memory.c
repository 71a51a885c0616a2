#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 1 << 20 };

struct lc_arena_block {
    struct lc_arena_block *older;
    alignas(max_align_t) char bytes[];
};

static void (*_Atomic out_of_memory_handler)(void);

void lc_on_out_of_memory(void (*handler)(void)) {
    out_of_memory_handler = handler;
}

void lc_out_of_memory(void) {
    void (*handler)(void) = out_of_memory_handler;
    if (handler) handler();
    (void)fputs("linecost: out of memory\n", stderr);
    abort();
}

static size_t bytes_for(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 2) lc_out_of_memory();
    return bytes ? bytes : 1;
}

void *lc_alloc(size_t count, size_t size) {
    void *items = calloc(1, bytes_for(count, size));
    if (!items) lc_out_of_memory();
    return items;
}

void *lc_resize(void *items, size_t count, size_t size) {
    void *moved = realloc(items, bytes_for(count, size));
    if (!moved) lc_out_of_memory();
    return moved;
}

static char *take(lc_arena *arena, size_t bytes, size_t alignment) {
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!arena->newest || start + bytes > arena->capacity) {
        size_t usual = LC_MIN(LC_MAX(2 * arena->capacity, (size_t)FIRST_BLOCK_BYTES), (size_t)LARGEST_BLOCK_BYTES);
        arena->capacity = LC_MAX(usual, bytes);
        struct lc_arena_block *block = lc_alloc(1, sizeof *block + arena->capacity);
        block->older = arena->newest;
        arena->newest = block;
        start = 0;
    }
    arena->used = start + bytes;
    return arena->newest->bytes + start;
}

void *lc_arena_alloc(lc_arena *arena, size_t count, size_t size) {
    return take(arena, bytes_for(count, size), alignof(max_align_t));
}

char *lc_arena_text(lc_arena *arena, const char *text, size_t length) {
    char *copy = take(arena, length + 1, 1);
    if (length) memcpy(copy, text, length);
    return copy;
}

/* Formats into the arena, or onto the heap when there is none. */
static char *format_into(lc_arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = (size_t)LC_MAX(length, 0) + 1;
    char *text = arena ? take(arena, size, 1) : lc_alloc(size, 1);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *lc_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_into(NULL, format, arguments);
    va_end(arguments);
    return text;
}

char *lc_arena_format(lc_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_into(arena, format, arguments);
    va_end(arguments);
    return text;
}

void lc_arena_free(lc_arena *arena) {
    while (arena->newest) {
        struct lc_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (lc_arena){0};
}
