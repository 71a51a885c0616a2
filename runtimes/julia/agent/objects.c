#include "runtimes/julia/agent/objects.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/support/probe.h"

enum { WORD = 8, LONGEST_STRING = 1 << 24 };

/* None of these functions locks or allocates. */
static lc_original type_of, find_symbol, symbol_name, field_index, field_offset;
static lc_original types[LC_OBJECT_TYPE_COUNT];

static uint64_t type_object(lc_object_type type) {
    return types[type].variable ? *(const uint64_t *)types[type].variable : 0;
}

/* 0 where it cannot be read. Asking takes a system call, which is saved in the page of an object's tag: the object's
   type has been read from there. */
static uint64_t read_number(uint64_t object, uint64_t address, size_t size) {
    uint64_t number = 0, known = lc_page_of(object - WORD);
    if ((lc_page_of(address) == known && lc_page_of(address + size - 1) == known) || lc_is_readable(address, size))
        memcpy(&number, lc_pointer_to(address), size);
    return number;
}

/* An object's tag is the word before it. */
static uint64_t type_at(uint64_t object) {
    if (!object || object % WORD || !type_of.function || !lc_is_readable(object - WORD, WORD)) return 0;
    return ((uint64_t(*)(uint64_t))type_of.function)(object);
}

static bool is_type(uint64_t found, lc_object_type type) {
    return found && found == type_object(type);
}

bool lc_object_is(uint64_t object, lc_object_type type) {
    return is_type(type_at(object), type);
}

#define FIELD_ROW(type, name, text) {LC_IS_##type, text},
static const struct {
    lc_object_type type;
    const char *name;
} fields[] = {LC_JULIA_OBJECT_FIELDS(FIELD_ROW)};

static int ask_for_offset(uint64_t type, const char *name) {
    if (!find_symbol.function || !field_index.function || !field_offset.function) return -1;
    void *symbol = ((void *(*)(const char *))find_symbol.function)(name);
    int index = symbol ? ((int (*)(uint64_t, void *, int))field_index.function)(type, symbol, 0) : -1;
    return index < 0 ? -1 : (int)((size_t(*)(uint64_t, int))field_offset.function)(type, index + 1);
}

int lc_field_offset(lc_object_field field) {
    enum { BIAS = 2 }; /* so that 0 is an answer that has not been asked for */
    static _Atomic int answers[LC_OBJECT_FIELD_COUNT];
    uint64_t type = type_object(fields[field].type);
    if (!type) return -1;
    if (!answers[field]) answers[field] = ask_for_offset(type, fields[field].name) + BIAS;
    return answers[field] - BIAS;
}

static uint64_t read_field(uint64_t object, lc_object_field field, size_t size) {
    int offset = lc_object_is(object, fields[field].type) ? lc_field_offset(field) : -1;
    return offset < 0 ? 0 : read_number(object, object + (uint64_t)offset, size);
}

uint64_t lc_object_word(uint64_t object, lc_object_field field) {
    return read_field(object, field, WORD);
}

uint32_t lc_object_number(uint64_t object, lc_object_field field) {
    return (uint32_t)read_field(object, field, sizeof(uint32_t));
}

uint64_t lc_symbol_text(uint64_t symbol) {
    if (!symbol_name.function || !lc_object_is(symbol, LC_IS_SYMBOL)) return 0;
    return ((uint64_t(*)(uint64_t))symbol_name.function)(symbol);
}

/* A string is its length, and then its text. */
const uint8_t *lc_string_bytes(uint64_t string, uint64_t *length) {
    if (!lc_object_is(string, LC_IS_STRING)) return NULL;
    *length = read_number(string, string, WORD);
    return *length <= LONGEST_STRING && lc_is_readable(string, WORD + *length) ? lc_pointer_to(string + WORD) : NULL;
}

typedef struct {
    uint64_t items, length;
    size_t item_size;
} list;

/* A SimpleVector is its length, and then its items. An array begins with the address of its items. It has a field for
   its size from 1.11 on, and before that its length came next. */
static list list_at(uint64_t vector) {
    uint64_t type = type_at(vector);
    if (is_type(type, LC_IS_SIMPLE_VECTOR)) return (list){vector + WORD, read_number(vector, vector, WORD), WORD};
    size_t item_size = is_type(type, LC_IS_VECTOR_OF_ANY) ? WORD : is_type(type, LC_IS_VECTOR_OF_INT32) ? 4 : 0;
    if (!item_size) return (list){0};
    int size = lc_field_offset(LC_VECTOR_OF_ANY_SIZE);
    return (list){read_number(vector, vector, WORD),
                  read_number(vector, vector + (size < 0 ? WORD : (uint64_t)size), WORD), item_size};
}

uint64_t lc_vector_length(uint64_t vector) {
    return list_at(vector).length;
}

uint64_t lc_vector_item(uint64_t vector, uint64_t index) {
    list found = list_at(vector);
    return index < found.length ? read_number(vector, found.items + index * found.item_size, found.item_size) : 0;
}

#define TYPE_HOOK(type, variable) {.name = (variable), .original = &types[LC_IS_##type]},

const lc_hook lc_julia_object_hooks[] = {
    LC_JULIA_OBJECT_TYPES(TYPE_HOOK) /* and the functions: */
    {.name = "jl_typeof", .original = &type_of},
    {.name = "ijl_symbol_lookup", .original = &find_symbol},
    {.name = "jl_symbol_name", .original = &symbol_name},
    {.name = "ijl_field_index", .original = &field_index},
    {.name = "jl_get_field_offset", .original = &field_offset},
    {0},
};
