/* The pieces of code that a JIT has announced, by address. A zeroed table is empty. It owns its pieces, and a pointer
   to one holds until the table next changes. */
#ifndef LC_SYMBOL_JIT_CODE_TABLE_H
#define LC_SYMBOL_JIT_CODE_TABLE_H

#include "base/strings.h"
#include "machine/flow_graph.h"

/* The source of the code from `offset` on. */
typedef struct {
    uint64_t offset;
    const char *file; /* one of the table's `files` */
    uint32_t line;
} lc_piece_line;

typedef LC_ARRAY(lc_piece_line) lc_piece_lines;

typedef struct {
    uint64_t start, size;
    lc_piece_lines lines; /* as they were written, which need not be in order */
    lc_flow_graph *graph; /* NULL unless it has lines, and its code is known */
    char name[];
} lc_jit_code;

typedef struct {
    void *root;
    lc_strings files;
    uint32_t changes;
} lc_piece_table;

/* Removes every piece that the new one overlaps, and takes over `lines`. One with no size or no name is dropped.
   `code` is its `size` bytes of machine code, or NULL. */
void lc_pieces_add(lc_piece_table *table, uint64_t start, uint64_t size, lc_text name, lc_piece_lines lines,
                   const void *code);
void lc_pieces_move(lc_piece_table *table, uint64_t from, uint64_t to);
const lc_jit_code *lc_pieces_find(const lc_piece_table *table, uint64_t address);
/* NULL if no line is known there. */
const lc_piece_line *lc_piece_line_at(const lc_jit_code *piece, uint64_t address);
void lc_pieces_free(lc_piece_table *table);

#endif
