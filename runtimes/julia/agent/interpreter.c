#include "runtimes/julia/agent/interpreter.h"

#include "agent/support/probe.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/julia/agent/objects.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/julia/walk/positions.h"

enum { WORD = 8, DEEPEST_MACRO = 8, MOST_STATE_WORDS = 16 };

/* Where the parts of Julia's `interpreter_state` are, in words back from its end; 0 for one that was not found. */
typedef struct {
    uint8_t code, instance, module, statement;
} state_layout;

static lc_original capture_frame;

/* An entry of Julia's own backtraces. Only top-level code has a module in it. */
typedef struct {
    uint64_t marker, tags, code_or_instance, module, spare[4];
} backtrace_entry;

enum { METHOD_ENTRY_WORDS = 3, TOP_LEVEL_ENTRY_WORDS = 4, STATEMENT_SHIFT = 10 };

/* Julia has a function that makes such an entry from a state. It is given states in which one word is set, and where
   that word comes out tells what it is. From 1.12 on a code instance may stand in for the code, which comes first. */
static state_layout ask_for_layout(void) {
    static const uint64_t blank_object[32];
    const uint64_t sought = (uintptr_t)blank_object;
    state_layout found = {0};
    for (uint8_t back = 1; capture_frame.function && back <= MOST_STATE_WORDS; back++) {
        uint64_t state[MOST_STATE_WORDS] = {0};
        backtrace_entry entry = {0};
        state[MOST_STATE_WORDS - back] = sought;
        size_t words = ((size_t(*)(backtrace_entry *, uint64_t *, size_t))capture_frame.function)(
            &entry, state + MOST_STATE_WORDS, sizeof entry / WORD);
        if (entry.tags >> STATEMENT_SHIFT == sought) found.statement = back;
        if (words == METHOD_ENTRY_WORDS && entry.code_or_instance == sought) found.instance = back;
        if (words == TOP_LEVEL_ENTRY_WORDS && entry.code_or_instance == sought) found.code = back;
        if (words == TOP_LEVEL_ENTRY_WORDS && entry.module == sought) found.module = back;
    }
    return found;
}

static _Atomic state_layout known_layout;

static void learn_layout(void) {
    state_layout found = ask_for_layout();
    if (found.code && found.instance && found.module && found.statement) known_layout = found;
}

static bool enter_macro(const lc_agent_thread *thread, lc_place *place) {
    *place = (lc_place){.outer = lc_julia_place_address(thread, place), .kind = LC_PLACE_MACRO};
    return place->outer;
}

/* A statement of some code, counted from 0. */
typedef struct {
    uint64_t code, index, count;
} statement;

/* Both of the next fill in the innermost place of a statement, and announce those around it. They return false if the
   tables are not as expected. */

/* Before 1.12, each statement has the number of a row in a table, and a macro's row has that of the row which called
   it. */
static bool locate_in_line_table(const lc_agent_thread *thread, statement at, lc_place *place) {
    uint64_t numbers = lc_object_word(at.code, LC_CODE_INFO_ROW_NUMBERS);
    uint64_t rows = lc_object_word(at.code, LC_CODE_INFO_ROWS), chain[DEEPEST_MACRO];
    if (lc_vector_length(numbers) != at.count) return false;
    size_t count = 0;
    for (uint64_t row = LC_MAX(lc_vector_item(numbers, at.index), UINT64_C(1)); row && count < DEEPEST_MACRO; count++) {
        chain[count] = lc_vector_item(rows, row - 1);
        row = lc_object_number(chain[count], LC_LINE_INFO_NODE_CALLER);
    }
    while (count--) {
        place->file = lc_symbol_text(lc_object_word(chain[count], LC_LINE_INFO_NODE_FILE));
        place->line = lc_object_number(chain[count], LC_LINE_INFO_NODE_LINE);
        if (!place->file) return false;
        if (count && !enter_macro(thread, place)) break;
    }
    return true;
}

static lc_julia_code_position position_in(const uint8_t *text, lc_julia_position_table table, uint64_t number) {
    if (number > table.count) return (lc_julia_code_position){0};
    return lc_julia_decode_position(table, (uint32_t)number,
                                    text + lc_julia_find_position(table, (uint32_t)number).offset);
}

/* A DebugInfo has a file, a line for each statement, and a DebugInfo for each macro that it calls. */
static bool locate_in_debug_info(const lc_agent_thread *thread, statement at, lc_place *place) {
    uint64_t info = lc_object_word(at.code, LC_CODE_INFO_DEBUG_INFO), number = at.index + 1;
    for (int depth = 1;; depth++) {
        uint64_t length;
        const uint8_t *text = lc_string_bytes(lc_object_word(info, LC_DEBUG_INFO_POSITIONS), &length);
        place->file = lc_symbol_text(lc_object_word(info, LC_DEBUG_INFO_FILE));
        /* With a line table, the positions are not lines. */
        if (!text || !place->file || !lc_object_is(lc_object_word(info, LC_DEBUG_INFO_LINE_TABLE), LC_IS_NOTHING))
            return false;
        if (length <= LC_JULIA_POSITIONS_HEADER) return !length;
        lc_julia_position_table table = lc_julia_position_table_of(text, length);
        if (depth == 1 ? table.count != at.count : !table.count) return false;
        lc_julia_code_position found = position_in(text, table, number);
        place->line = found.line ? found.line : position_in(text, table, 0).line;
        if (!found.edge || depth == DEEPEST_MACRO || !enter_macro(thread, place)) return true;
        info = lc_vector_item(lc_object_word(info, LC_DEBUG_INFO_MACROS), found.edge - 1);
        number = found.statement;
    }
}

static bool locate(const lc_agent_thread *thread, uint64_t code, uint64_t index, lc_place *place) {
    statement at = {code, index, lc_vector_length(lc_object_word(code, LC_CODE_INFO_STATEMENTS))};
    if (at.index >= at.count) return false;
    bool has_debug_info = lc_field_offset(LC_CODE_INFO_DEBUG_INFO) >= 0;
    return (has_debug_info ? locate_in_debug_info : locate_in_line_table)(thread, at, place);
}

bool lc_find_interpreted_place(const lc_agent_thread *thread, lc_interleaving *in, lc_interpreted_cache *cache,
                               uint64_t gc_frame, uint64_t *address) {
    state_layout layout = known_layout;
    *address = 0;
    if (!layout.code) return false;
    /* The word between the state and its GC frame is set once the state is complete. */
    uint64_t words[MOST_STATE_WORDS + 1], *end = words + MOST_STATE_WORDS;
    size_t back = LC_MAX(LC_MAX(layout.code, layout.instance), LC_MAX(layout.module, layout.statement));
    if (!in->read(in, gc_frame - (back + 1) * WORD, end - back, (back + 1) * WORD) || !*end) return true;
    struct {
        uint64_t code, instance, module, statement, image;
    } state = {*(end - layout.code), *(end - layout.instance), *(end - layout.module), *(end - layout.statement),
               thread->image};
    /* A lone expression, such as a name, is evaluated without any code. */
    if (!state.code) return true;
    uint64_t key = lc_hash_bytes(&state, sizeof state);
    /* Code that has finished may be collected, and its address used again. So only the last walk's answers count. */
    struct lc_cached_place *cached = &cache->places[key % LC_COUNT_OF(cache->places)];
    if (cached->key != key || cache->walks - cached->walk > 1 || !cached->place) {
        lc_place place = {.owner = state.instance ? state.instance : state.module,
                          .kind = state.instance ? LC_PLACE_METHOD : LC_PLACE_TOP_LEVEL};
        if (!locate(thread, state.code, state.statement, &place)) return false;
        cached->key = key;
        cached->place = place.file ? lc_julia_place_address(thread, &place) : 0;
    }
    cached->walk = cache->walks;
    *address = cached->place;
    return true;
}

bool lc_expressions_are_readable(void) {
    return lc_field_offset(LC_EXPR_ARGUMENTS) >= 0 && lc_field_offset(LC_LINE_NUMBER_NODE_FILE) >= 0 &&
           lc_field_offset(LC_LINE_NUMBER_NODE_LINE) >= 0;
}

void lc_read_first_position(uint64_t expression, lc_place *place) {
    uint64_t first = lc_vector_item(lc_object_word(expression, LC_EXPR_ARGUMENTS), 0);
    place->file = lc_symbol_text(lc_object_word(first, LC_LINE_NUMBER_NODE_FILE));
    if (place->file) place->line = lc_object_number(first, LC_LINE_NUMBER_NODE_LINE);
}

const lc_hook lc_julia_interpreter_hooks[] = {
    {.name = "ijl_capture_interp_frame", .original = &capture_frame, .on_found = learn_layout},
    {0},
};
