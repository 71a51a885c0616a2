#include "runtimes/julia/symbol/process/interpreter.h"

#include <string.h>

#include "runtimes/julia/symbol/process/statements.h"

enum { WORD = 8, KIND_BITS = 3, INTERPRETER_KIND = 2, DEEPEST_MACRO = 8 };

/* 0 beyond the copy. */
static uint64_t word_at(lc_julia_stack_frame frame, size_t offset) {
    uint64_t word = 0;
    if (offset + WORD <= frame.length) memcpy(&word, frame.bytes + offset, WORD);
    return word;
}

/* The state is allocated last, so it lies at the bottom of its frame. The frame's own address follows it, and then a GC
   frame of the interpreter's kind: see JL_GC_PUSHFRAME and JL_GC_ENABLEFRAME in Julia's interpreter.c. */
static bool find_state(const lc_julia_heap *heap, lc_julia_stack_frame frame, size_t *state) {
    if (!lc_julia_has(heap, LC_JL_STATE_SIZE)) return false;
    size_t size = (size_t)heap->layout.offsets[LC_JL_STATE_SIZE];
    for (*state = 0; *state + size < frame.length; *state += WORD) {
        bool has_frame_address = word_at(frame, *state + size) == frame.end - 2 * (uint64_t)WORD;
        if (has_frame_address && (word_at(frame, *state + size + WORD) & KIND_BITS) == INTERPRETER_KIND) return true;
    }
    return false;
}

/* Before 1.12, each statement has the number of a row in a table, and a macro's row has that of the row which called
 * it.
 */
static void add_rows(lc_julia_heap *heap, uint64_t code, uint64_t statement, lc_julia_statements *place) {
    lc_julia_list numbers = lc_julia_items(heap, lc_julia_get(heap, code, LC_JL_SOURCE_ROW_NUMBERS));
    lc_julia_list rows = lc_julia_items(heap, lc_julia_get(heap, code, LC_JL_SOURCE_ROWS));
    if (statement >= numbers.count) return;
    uint64_t row = lc_julia_integer(heap, numbers.items + statement * sizeof(uint32_t), sizeof(uint32_t));
    uint64_t chain[DEEPEST_MACRO];
    size_t count = 0;
    for (row = LC_MAX(row, UINT64_C(1)); row && count < DEEPEST_MACRO; count++) {
        chain[count] = lc_julia_item(heap, rows, row - 1);
        if (!chain[count]) return;
        row = lc_julia_get32(heap, chain[count], LC_JL_ROW_CALLER);
    }
    while (count--) {
        lc_julia_place row_place = {"", lc_julia_name(heap, chain[count], LC_JL_ROW_FILE),
                                    lc_julia_get32(heap, chain[count], LC_JL_ROW_LINE)};
        LC_PUSH(place->frames, (lc_julia_frame){.place = row_place});
    }
}

bool lc_julia_read_interpreter(lc_julia_heap *heap, lc_julia_stack_frame frame, lc_julia_interpreted *found) {
    size_t state;
    found->statement.list.count = found->statement.frames.count = 0;
    if (!find_state(heap, frame, &state)) return false;
    const int32_t *offsets = heap->layout.offsets;
    uint64_t code = word_at(frame, state + (size_t)offsets[LC_JL_STATE_SOURCE]);
    uint64_t statement = word_at(frame, state + (size_t)offsets[LC_JL_STATE_STATEMENT]);
    uint64_t instance = word_at(frame, state + (size_t)offsets[LC_JL_STATE_INSTANCE]);
    found->is_method = instance != 0;
    found->owner = instance ? instance : word_at(frame, state + (size_t)offsets[LC_JL_STATE_MODULE]);
    uint64_t info = lc_julia_as(heap, lc_julia_get(heap, code, LC_JL_SOURCE_DEBUGINFO), LC_JL_DEBUGINFO);
    if (info)
        lc_julia_decode_statement((lc_julia_debug_info){heap, info}, (uint32_t)statement + 1, &found->statement);
    else
        add_rows(heap, code, statement, &found->statement);
    return true;
}
