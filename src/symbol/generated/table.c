#include "symbol/generated/table.h"

#include <search.h>
#include <string.h>

/* Pieces that overlap are equal. No two in a table do. */
static int compare(const void *a, const void *b) {
    const lc_piece *x = a, *y = b;
    return (x->start >= y->start + y->size) - (y->start >= x->start + x->size);
}

static lc_piece *find_overlapping(const lc_piece_table *table, const lc_piece *key) {
    void *node = tfind(key, &table->root, compare);
    return node ? *(lc_piece **)node : NULL;
}

static void free_piece(void *piece) {
    free(((lc_piece *)piece)->lines.items);
    lc_flow_graph_free(((lc_piece *)piece)->graph);
    free(piece);
}

static void insert(lc_piece_table *table, lc_piece *piece) {
    table->changes++;
    bool valid = piece->name[0] && piece->start + piece->size > piece->start;
    for (lc_piece *old; valid && (old = find_overlapping(table, piece)); free_piece(old))
        tdelete(old, &table->root, compare);
    if (!valid || !tsearch(piece, &table->root, compare)) free_piece(piece);
}

void lc_pieces_add(lc_piece_table *table, uint64_t start, uint64_t size, lc_text name, lc_piece_lines lines,
                   const void *code) {
    lc_piece *piece = lc_alloc(1, sizeof *piece + name.length + 1);
    *piece = (lc_piece){.start = start, .size = size, .lines = lines};
    if (code && lines.count) piece->graph = lc_flow_graph_new(code, size);
    memcpy(piece->name, name.text, name.length);
    insert(table, piece);
}

void lc_pieces_move(lc_piece_table *table, uint64_t from, uint64_t to) {
    lc_piece *piece = (lc_piece *)lc_pieces_find(table, from);
    if (!piece || piece->start != from) return;
    tdelete(piece, &table->root, compare);
    piece->start = to;
    insert(table, piece);
}

const lc_piece *lc_pieces_find(const lc_piece_table *table, uint64_t address) {
    return address == UINT64_MAX ? NULL : find_overlapping(table, &(lc_piece){.start = address, .size = 1});
}

const lc_piece_line *lc_piece_line_at(const lc_piece *piece, uint64_t address) {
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
