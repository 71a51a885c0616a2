/* Julia's objects, read from outside. What cannot be read is 0 or the empty text, and so is whatever is then read
   through it, so a chain of reads needs one check at its end. The heap owns the texts that it returns. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_HEAP_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_HEAP_H

#include "base/map.h"
#include "base/strings.h"
#include "runtimes/julia/symbol/process/layout.h"

/* The types of module Core whose objects we look into. */
typedef enum {
    LC_JL_UNREADABLE,
    LC_JL_OTHER,
    LC_JL_DATATYPE,
    LC_JL_UNION,
    LC_JL_UNIONALL,
    LC_JL_BOTTOM,
    LC_JL_VARIABLE,
    LC_JL_VARARG,
    LC_JL_SYMBOL,
    LC_JL_MODULE,
    LC_JL_METHOD,
    LC_JL_INSTANCE,
    LC_JL_CODE,
    LC_JL_DEBUGINFO,
    LC_JL_ENTRY,
    LC_JL_LEVEL,
    LC_JL_SVEC,
    LC_JL_ARRAY,
    LC_JL_MEMORY,
} lc_julia_kind;

typedef struct {
    pid_t pid;
    lc_julia_layout layout;
    int failure; /* the errno of the last read that found the process gone or closed to us, or 0 */
    struct lc_julia_pages *pages;
    lc_strings texts;
    lc_map symbols, kinds; /* Julia never frees a symbol or a type of Core */
} lc_julia_heap;

/* `count` words at `items`. */
typedef struct {
    uint64_t items, count;
} lc_julia_list;

void lc_julia_heap_free(lc_julia_heap *heap);
/* Reads are served from copies of pages. This drops the copies, so that later reads see the present. */
void lc_julia_refresh(lc_julia_heap *heap);
/* Past the copies, for bulk and for what is changing. */
bool lc_julia_read_now(lc_julia_heap *heap, uint64_t address, void *bytes, size_t length);

static inline bool lc_julia_has(const lc_julia_heap *heap, lc_julia_field field) {
    return heap->layout.offsets[field] >= 0;
}

static inline uint64_t lc_julia_address(const lc_julia_heap *heap, uint64_t object, lc_julia_field field) {
    return object && lc_julia_has(heap, field) ? object + (uint64_t)heap->layout.offsets[field] : 0;
}

/* An unsigned integer of up to eight bytes, aligned to its size. */
uint64_t lc_julia_integer(lc_julia_heap *heap, uint64_t address, size_t size);
uint64_t lc_julia_word(lc_julia_heap *heap, uint64_t address);
uint64_t lc_julia_get(lc_julia_heap *heap, uint64_t object, lc_julia_field field);
uint32_t lc_julia_get32(lc_julia_heap *heap, uint64_t object, lc_julia_field field);

/* Terminated text. Equal texts have equal ids in `texts`. */
lc_string lc_julia_text_at(lc_julia_heap *heap, uint64_t address);
lc_string lc_julia_symbol(lc_julia_heap *heap, uint64_t symbol);
const char *lc_julia_symbol_text(lc_julia_heap *heap, uint64_t symbol);
/* The text of the symbol in a field. */
const char *lc_julia_name(lc_julia_heap *heap, uint64_t object, lc_julia_field field);

/* Compiled code and objects' headers name the commonest types by small numbers. Any other address is kept. */
uint64_t lc_julia_type_of_tag(lc_julia_heap *heap, uint64_t tag);
uint64_t lc_julia_type_of(lc_julia_heap *heap, uint64_t object);
lc_julia_kind lc_julia_kind_of(lc_julia_heap *heap, uint64_t object);
/* The object if it is of that kind, or else 0. */
uint64_t lc_julia_as(lc_julia_heap *heap, uint64_t object, lc_julia_kind kind);
/* A DataType's name if Core or Base defines it, or else the empty text. */
const char *lc_julia_builtin_name(lc_julia_heap *heap, uint64_t type);
/* What is inside a type's `where` clauses. */
uint64_t lc_julia_unwrap(lc_julia_heap *heap, uint64_t type);

/* Of a SimpleVector, or a Vector or Memory of references. Empty for anything else. */
lc_julia_list lc_julia_items(lc_julia_heap *heap, uint64_t object);
lc_julia_list lc_julia_parameters(lc_julia_heap *heap, uint64_t type);
/* 0 past the end. */
uint64_t lc_julia_item(lc_julia_heap *heap, lc_julia_list list, uint64_t index);

#endif
