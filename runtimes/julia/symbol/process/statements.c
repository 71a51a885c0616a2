#include "runtimes/julia/symbol/process/statements.h"

#include <string.h>

#include "model/profile.h"

enum { HEADER_BYTES = 12, MOST_STATEMENTS = 1 << 16, MOST_STEPS = 256 };

/* The string `codelocs`, as jl_compress_codelocs in ircode.c writes it. Three 32-bit numbers give the least line, the
   range of lines, and the largest of the other numbers. The first line follows, and then a position for each statement,
   in as few bytes as those ranges need. */
typedef struct {
    lc_julia_heap *heap;
    uint64_t start;
    uint32_t least_line, line_bytes, edge_bytes, count;
} position_table;

typedef struct {
    uint32_t line;            /* or, if the DebugInfo has a line table, the statement in that; 0 for none */
    uint32_t edge, statement; /* the inlined call, counted from 1, and the statement in it */
} position;

static uint32_t read_number(lc_julia_heap *heap, uint64_t address, uint32_t size) {
    uint32_t number = 0;
    while (size--) number = number << 8 | (uint32_t)lc_julia_integer(heap, address + size, 1);
    return number;
}

static uint32_t bytes_for(uint32_t largest) {
    return largest < UINT8_MAX ? 1 : largest < UINT16_MAX ? 2 : 4;
}

static position_table positions_of(lc_julia_debug_info info) {
    lc_julia_heap *heap = info.heap;
    uint64_t string = lc_julia_get(heap, info.object, LC_JL_DEBUGINFO_POSITIONS), length = lc_julia_word(heap, string);
    if (length <= HEADER_BYTES) return (position_table){0};
    uint64_t header = string + sizeof length;
    uint32_t largest_edge = read_number(heap, header + 8, 4);
    position_table table = {heap, .least_line = read_number(heap, header, 4),
                            .line_bytes = bytes_for(read_number(heap, header + 4, 4)),
                            .edge_bytes = largest_edge ? bytes_for(largest_edge) : 0};
    table.start = header + HEADER_BYTES + table.line_bytes;
    uint64_t count = (length - HEADER_BYTES - table.line_bytes) / (table.line_bytes + 2 * table.edge_bytes);
    table.count = count <= MOST_STATEMENTS ? (uint32_t)count : 0;
    return table;
}

static position position_at(position_table table, uint32_t statement) {
    if (!statement || statement > table.count) return (position){0};
    uint64_t at = table.start + (uint64_t)(statement - 1) * (table.line_bytes + 2 * table.edge_bytes);
    uint32_t line = read_number(table.heap, at, table.line_bytes);
    return (position){line ? table.least_line + line - 1 : 0,
                      read_number(table.heap, at + table.line_bytes, table.edge_bytes),
                      read_number(table.heap, at + table.line_bytes + table.edge_bytes, table.edge_bytes)};
}

typedef struct {
    lc_julia_original_finder *find_original;
    void *context;
    lc_julia_heap *own_heap;
    lc_julia_statements *statements;
    int steps_left; /* for one statement, since what is read may be garbage */
} decoder;

static uint64_t owning_method(lc_julia_debug_info info) {
    uint64_t owner = lc_julia_get(info.heap, info.object, LC_JL_DEBUGINFO_OWNER);
    if (lc_julia_as(info.heap, owner, LC_JL_INSTANCE)) owner = lc_julia_get(info.heap, owner, LC_JL_INSTANCE_METHOD);
    return lc_julia_as(info.heap, owner, LC_JL_METHOD);
}

static const char *file_of(lc_julia_debug_info info) {
    uint64_t method = owning_method(info);
    return method ? lc_julia_name(info.heap, method, LC_JL_METHOD_FILE)
                  : lc_julia_name(info.heap, info.object, LC_JL_DEBUGINFO_OWNER);
}

/* The DebugInfo of the code that this was optimised from, if any. */
static lc_julia_debug_info line_table_of(const decoder *with, lc_julia_debug_info info) {
    lc_julia_heap *heap = info.heap;
    uint64_t object = lc_julia_as(heap, lc_julia_get(heap, info.object, LC_JL_DEBUGINFO_LINES), LC_JL_DEBUGINFO);
    lc_julia_debug_info table = {heap, object};
    bool is_blank = object && !positions_of(table).count && !strcmp(file_of(table), "none");
    if (!is_blank || !with->find_original || heap != with->own_heap || !owning_method(info)) return table;
    lc_julia_debug_info original = with->find_original(with->context, owning_method(info));
    return original.object ? original : table;
}

/* False if the statement has no place. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool add_frames(decoder *with, lc_julia_debug_info info, const char *name, uint32_t statement) {
    while (with->steps_left-- > 0) {
        position found = position_at(positions_of(info), statement);
        if (!found.line && !found.edge) return false;
        uint64_t method = owning_method(info);
        if (method) name = lc_julia_name(info.heap, method, LC_JL_METHOD_NAME);
        lc_julia_debug_info table = line_table_of(with, info);
        if (!table.object) {
            lc_julia_frame frame = {{name, file_of(info), found.line}, info.heap != with->own_heap};
            LC_PUSH(with->statements->frames, frame);
        } else if (!add_frames(with, table, name, found.line)) {
            return false;
        }
        if (!found.edge) return true;
        lc_julia_list edges = lc_julia_items(info.heap, lc_julia_get(info.heap, info.object, LC_JL_DEBUGINFO_EDGES));
        info.object = lc_julia_item(info.heap, edges, found.edge - 1);
        name = LC_MACRO_BODY;
        statement = found.statement;
    }
    return false;
}

static bool add_statement(decoder with, lc_julia_debug_info info, uint32_t statement) {
    lc_julia_statements *statements = with.statements;
    uint32_t first = (uint32_t)statements->frames.count;
    if (!add_frames(&with, info, "", statement)) {
        statements->frames.count = first;
        return false;
    }
    LC_PUSH(statements->list, (lc_julia_statement){first, (uint32_t)statements->frames.count - first});
    return true;
}

void lc_julia_decode_statements(lc_julia_debug_info info, lc_julia_original_finder *find_original, void *context,
                                lc_julia_statements *statements) {
    decoder with = {find_original, context, info.heap, statements, MOST_STEPS};
    uint32_t count = positions_of(info).count;
    for (uint32_t statement = 1; statement <= count; statement++) add_statement(with, info, statement);
}

/* A statement with no place is on the line of the one before it. */
void lc_julia_decode_statement(lc_julia_debug_info info, uint32_t statement, lc_julia_statements *statements) {
    decoder with = {NULL, NULL, info.heap, statements, MOST_STEPS};
    if (statement > positions_of(info).count) return;
    while (statement && !add_statement(with, info, statement)) statement--;
}
