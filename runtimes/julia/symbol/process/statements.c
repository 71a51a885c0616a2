#include "runtimes/julia/symbol/process/statements.h"

#include <string.h>

#include "model/profile.h"
#include "runtimes/julia/walk/positions.h"

enum { MOST_STATEMENTS = 1 << 16, MOST_STEPS = 256 };

typedef struct {
    lc_julia_heap *heap;
    uint64_t text;
    lc_julia_position_table format;
    uint32_t count;
} position_table;

static void read_bytes(lc_julia_heap *heap, uint64_t address, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)lc_julia_integer(heap, address + i, 1);
}

static position_table positions_of(lc_julia_debug_info info) {
    lc_julia_heap *heap = info.heap;
    uint64_t string = lc_julia_get(heap, info.object, LC_JL_DEBUGINFO_POSITIONS), length = lc_julia_word(heap, string);
    uint8_t header[LC_JULIA_POSITIONS_HEADER];
    if (length <= sizeof header) return (position_table){0};
    read_bytes(heap, string + sizeof length, header, sizeof header);
    lc_julia_position_table format = lc_julia_position_table_of(header, length);
    return (position_table){heap, string + sizeof length, format, format.count <= MOST_STATEMENTS ? format.count : 0};
}

static lc_julia_code_position position_at(position_table table, uint32_t statement) {
    if (!statement || statement > table.count) return (lc_julia_code_position){0};
    lc_julia_position_bytes found = lc_julia_find_position(table.format, statement);
    uint8_t bytes[LC_JULIA_LONGEST_POSITION];
    read_bytes(table.heap, table.text + found.offset, bytes, found.size);
    return lc_julia_decode_position(table.format, statement, bytes);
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
        lc_julia_code_position found = position_at(positions_of(info), statement);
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
