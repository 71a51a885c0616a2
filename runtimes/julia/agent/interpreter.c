#include "runtimes/julia/agent/interpreter.h"

#include "agent/support/probe.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/julia/place_kinds.h"

enum { WORD = 8, DEEPEST_MACRO = 8, TAG_FLAGS = 15, SYMBOL_TAG = 0x70, SYMBOL_TEXT = 24, LONGEST_TABLE = 1 << 20 };
/* Of interpreter_state, in bytes below its GC frame. */
enum { STATE_MODULE = 48, STATE_STATEMENT = 24 };

typedef struct {
    int minor_version;
    uint32_t state_code;   /* followed by the method instance */
    uint32_t array_length; /* the items are at 0 */
    /* Fills in the innermost place of a statement, and announces those around it. */
    bool (*locate)(const lc_agent_thread *thread, uint64_t code, uint64_t statement, lc_place *place);
} layout;

static const layout *_Atomic known;
static lc_original minor_version, uncompress_position, expression_type, position_type;

/* The first words of an object, or NULL. */
static const uint64_t *words_at(uint64_t address, size_t count) {
    return address % WORD == 0 && lc_is_readable(address, count * WORD) ? lc_pointer_to(address) : NULL;
}

static uint64_t tag_of(const uint64_t *object) {
    return object[-1] & ~(uint64_t)TAG_FLAGS;
}

static uint64_t symbol_text(uint64_t object) {
    const uint64_t *header = words_at(object - WORD, 1);
    return header && tag_of(header + 1) == SYMBOL_TAG ? object + SYMBOL_TEXT : 0;
}

/* The address of an item of a Vector, which is readable; or NULL. */
static const void *item_of(uint64_t vector, uint64_t index, size_t size) {
    const uint64_t *words = words_at(vector, known->array_length / WORD + 1);
    if (!words || index >= words[known->array_length / WORD]) return NULL;
    uint64_t item = words[0] + index * size;
    return item % size == 0 && lc_is_readable(item, size) ? lc_pointer_to(item) : NULL;
}

static bool enter_macro(const lc_agent_thread *thread, lc_place *place) {
    *place = (lc_place){.outer = lc_julia_place_address(thread, place), .kind = LC_PLACE_MACRO};
    return place->outer;
}

/* Core.LineInfoNode */
typedef struct {
    uint64_t module, method, file;
    uint32_t line, inlined_at;
} line_info;

/* Each statement has the number of a row in a table, and a macro's row has that of the row which called it. */
static bool locate_in_line_table(const lc_agent_thread *thread, uint64_t code, uint64_t statement, lc_place *place) {
    enum { ROW_NUMBERS = 1, ROWS = 5 };
    const uint64_t *fields = words_at(code, ROWS + 1);
    const uint32_t *number = fields ? item_of(fields[ROW_NUMBERS], statement, sizeof *number) : NULL;
    const line_info *chain[DEEPEST_MACRO];
    size_t count = 0;
    for (uint32_t row = number ? LC_MAX(*number, 1U) : 0; row && count < DEEPEST_MACRO; count++) {
        const uint64_t *item = item_of(fields[ROWS], row - 1, WORD);
        chain[count] = item ? (const line_info *)words_at(*item, sizeof(line_info) / WORD) : NULL;
        if (!chain[count]) return false;
        row = chain[count]->inlined_at;
    }
    while (count--) {
        place->file = chain[count]->file + SYMBOL_TEXT;
        place->line = chain[count]->line;
        if (!count) return true;
        if (!enter_macro(thread, place)) break;
    }
    return false;
}

/* jl_codeloc_t */
typedef struct {
    int32_t line, macro, statement;
} position;

/* Julia's decoder only reads the string, and only within the length that it has, if that holds its header. */
static position decode_position(uint64_t string, uint64_t statement) {
    enum { HEADER = 13 };
    const uint64_t *length = words_at(string, 1);
    if (!uncompress_position.function || !length || *length < HEADER || *length > LONGEST_TABLE ||
        !lc_is_readable(string, 2 * (size_t)WORD + *length))
        return (position){0};
    position (*decode)(const void *, size_t) = (position(*)(const void *, size_t))uncompress_position.function;
    position found = decode(length, statement);
    /* Statement 0 is the code as a whole. */
    if (found.line <= 0) found.line = decode(length, 0).line;
    return found;
}

/* A DebugInfo has a file, a line for each statement, and a DebugInfo for each macro that it calls. */
static bool locate_in_debug_info(const lc_agent_thread *thread, uint64_t code, uint64_t statement, lc_place *place) {
    enum { FILE_NAME = 0, MACROS = 2, POSITIONS = 3 };
    const uint64_t *fields = words_at(code, 2), *info = fields ? words_at(fields[1], POSITIONS + 1) : NULL;
    statement++;
    for (int depth = 1; info; depth++) {
        position found = decode_position(info[POSITIONS], statement);
        place->file = symbol_text(info[FILE_NAME]);
        place->line = (uint32_t)LC_MAX(found.line, 0);
        if (found.macro <= 0 || depth == DEEPEST_MACRO) return true;
        const uint64_t *macro = words_at(info[MACROS] + (uint64_t)found.macro * WORD, 1);
        info = macro && enter_macro(thread, place) ? words_at(*macro, POSITIONS + 1) : NULL;
        statement = (uint32_t)found.statement;
    }
    return false;
}

static const layout layouts[] = {
    {.minor_version = 10, .state_code = 64, .array_length = 8, .locate = locate_in_line_table},
    {.minor_version = 12, .state_code = 72, .array_length = 16, .locate = locate_in_debug_info},
};

bool lc_julia_is_known(void) {
    return known;
}

static uint64_t word_below(uint64_t gc_frame, uint32_t distance) {
    return *(const uint64_t *)lc_pointer_to(gc_frame - distance);
}

uint64_t lc_interpreted_place(const lc_agent_thread *thread, lc_interpreted_cache *cache, uint64_t gc_frame) {
    uint64_t code = word_below(gc_frame, known->state_code), instance = word_below(gc_frame, known->state_code - WORD);
    uint64_t state[] = {code, instance, word_below(gc_frame, STATE_MODULE), word_below(gc_frame, STATE_STATEMENT),
                        thread->image};
    uint64_t key = lc_hash_bytes(state, sizeof state);
    /* Code that has finished may be collected, and its address used again. So only the last walk's answers count. */
    struct lc_cached_place *cached = &cache->places[key % LC_COUNT_OF(cache->places)];
    if (cached->key != key || cache->walks - cached->walk > 1 || !cached->place) {
        lc_place place = {.owner = instance ? instance : state[2],
                          .kind = instance ? LC_PLACE_METHOD : LC_PLACE_TOP_LEVEL};
        cached->key = key;
        cached->place = known->locate(thread, code, state[3], &place) ? lc_julia_place_address(thread, &place) : 0;
    }
    cached->walk = cache->walks;
    return cached->place;
}

static bool has_type(const uint64_t *object, lc_original type) {
    return object && type.variable && tag_of(object) == *(const uint64_t *)type.variable;
}

void lc_read_first_position(const void *expression, lc_place *place) {
    if (!has_type(expression, expression_type)) return;
    const uint64_t *arguments = ((const uint64_t *const *)expression)[1];
    const uint64_t *first = arguments[known->array_length / WORD] ? **(const uint64_t *const *const *)arguments : NULL;
    if (!has_type(first, position_type) || tag_of(lc_pointer_to(first[1])) != SYMBOL_TAG) return;
    place->line = (uint32_t)first[0];
    place->file = first[1] + SYMBOL_TEXT;
}

const char *lc_first_symbol_in(const void *vector) {
    const uint64_t *first = known ? item_of((uintptr_t)vector, 0, WORD) : NULL;
    return first ? lc_pointer_to(symbol_text(*first)) : NULL;
}

static void choose_layout(void) {
    int version = ((int (*)(void))minor_version.function)();
    for (size_t i = 0; i < LC_COUNT_OF(layouts); i++)
        if (layouts[i].minor_version == version) known = &layouts[i];
}

const lc_hook lc_julia_interpreter_hooks[] = {
    {.name = "ijl_ver_minor", .original = &minor_version, .on_found = choose_layout},
    {.name = "jl_uncompress1_codeloc", .original = &uncompress_position},
    {.name = "jl_expr_type", .original = &expression_type},
    {.name = "jl_linenumbernode_type", .original = &position_type},
    {0},
};
