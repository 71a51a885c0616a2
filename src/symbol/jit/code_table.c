#include "symbol/jit/code_table.h"

#include <search.h>
#include <string.h>

/* Pieces that overlap are equal. No two in a table do. */
static int compare(const void *a, const void *b) {
    const lc_jit_code *x = a, *y = b;
    return (x->start >= y->start + y->size) - (y->start >= x->start + x->size);
}

static lc_jit_code *find_overlapping(const lc_piece_table *table, const lc_jit_code *key) {
    void *node = tfind(key, &table->root, compare);
    return node ? *(lc_jit_code **)node : NULL;
}

static void free_piece(void *piece) {
    free(((lc_jit_code *)piece)->lines.items);
    lc_flow_graph_free(((lc_jit_code *)piece)->graph);
    free(piece);
}

static void insert(lc_piece_table *table, lc_jit_code *piece) {
    table->changes++;
    bool valid = piece->name[0] && piece->start + piece->size > piece->start;
    for (lc_jit_code *old; valid && (old = find_overlapping(table, piece)); free_piece(old))
        tdelete(old, &table->root, compare);
    if (!valid || !tsearch(piece, &table->root, compare)) free_piece(piece);
}

void lc_pieces_add(lc_piece_table *table, uint64_t start, uint64_t size, lc_text name, lc_piece_lines lines,
                   const void *code) {
    lc_jit_code *piece = lc_alloc(1, sizeof *piece + name.length + 1);
    *piece = (lc_jit_code){.start = start, .size = size, .lines = lines};
    if (code && lines.count) piece->graph = lc_flow_graph_new(code, size);
    memcpy(piece->name, name.text, name.length);
    insert(table, piece);
}

void lc_pieces_move(lc_piece_table *table, uint64_t from, uint64_t to) {
    lc_jit_code *piece = (lc_jit_code *)lc_pieces_find(table, from);
    if (!piece || piece->start != from) return;
    tdelete(piece, &table->root, compare);
    piece->start = to;
    insert(table, piece);
}

const lc_jit_code *lc_pieces_find(const lc_piece_table *table, uint64_t address) {
    return address == UINT64_MAX ? NULL : find_overlapping(table, &(lc_jit_code){.start = address, .size = 1});
}

const lc_piece_line *lc_piece_line_at(const lc_jit_code *piece, uint64_t address) {
    const lc_piece_line *best = NULL;
    for (size_t i = 0; i < piece->lines.count; i++) {
        const lc_piece_line *line = &piece->lines.items[i];
        if (line->offset <= address - piece->start && (!best || line->offset >= best->offset)) best = line;
    }
    return best;
}

void lc_pieces_free(lc_piece_table *table) {
    tdestroy(table->root, free_piece);
    lc_strings_free(&table->files);
    *table = (lc_piece_table){.changes = table->changes + 1};
}
