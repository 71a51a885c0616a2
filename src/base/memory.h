/* Heap memory and arenas. Running out of memory never returns, so no caller checks for NULL. */
#ifndef LC_BASE_MEMORY_H
#define LC_BASE_MEMORY_H

#include <stddef.h>

#define LC_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define LC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LC_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

/* Calls the process's handler, which does not return; or aborts if it has none. os/out_of_memory.h sets one. */
void lc_out_of_memory(void) __attribute__((noreturn));
void lc_on_out_of_memory(void (*handler)(void));

/* Zeroed memory for `count` items. The caller frees it with free(). */
void *lc_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* Like realloc: the added part is not zeroed. */
void *lc_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* A formatted string, which the caller frees with free(). */
char *lc_format(const char *format, ...) LC_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Many allocations with one lifetime. A zeroed arena is empty, and nothing in it ever moves. */
typedef struct {
    struct lc_arena_block *newest;
    size_t used, capacity;
} lc_arena;

/* Zeroed, and aligned for any scalar. */
void *lc_arena_alloc(lc_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* A terminated copy of `length` bytes. */
char *lc_arena_text(lc_arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *lc_arena_format(lc_arena *arena, const char *format, ...) LC_PRINTF(2, 3) __attribute__((returns_nonnull));
void lc_arena_free(lc_arena *arena);

#endif
