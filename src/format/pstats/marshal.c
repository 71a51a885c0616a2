#include "format/pstats/marshal.h"

#include <math.h>

#include "format/common/text.h"

enum {
    MAY_BE_REFERRED_TO = 0x80,
    DEEPEST = 2000, /* as in Python */
    CODE_ITEMS = 8, /* before its first line number */
};

typedef LC_ARRAY(uint32_t) rows;

typedef struct {
    uint32_t row, last_item;
    uint64_t wanted; /* items; a dictionary ends at a mark instead */
} open_container;

typedef struct {
    lc_text rest;
    lc_marshal_values values;
    rows referable, interned; /* Python 3 numbers the first, and Python 2 the second */
    open_container *open;
    size_t depth;
    size_t code_numbers; /* with which a code object starts, once that is known */
    const char *complaint;
} parser;

static void complain(parser *in, const char *complaint) {
    if (!in->complaint) in->complaint = complaint;
}

static lc_text take_bytes(parser *in, uint64_t length) {
    if (length > in->rest.length) complain(in, "it is cut short");
    lc_text taken = {in->rest.text, in->complaint ? 0 : length};
    in->rest = lc_text_from(in->rest, taken.length);
    return taken;
}

static uint64_t take_unsigned(parser *in, size_t size) {
    lc_text bytes = take_bytes(in, size);
    uint64_t number = 0;
    while (bytes.length) number = number << 8 | (unsigned char)bytes.text[--bytes.length];
    return number;
}

/* Digits of 15 bits, the least first. Their count has the number's sign. */
static double take_long_integer(parser *in) {
    int64_t count = (int32_t)take_unsigned(in, 4);
    double number = 0;
    for (int64_t i = 0; !in->complaint && i < llabs(count); i++)
        number += ldexp((double)take_unsigned(in, 2), 15 * (int)LC_MIN(i, 100));
    return count < 0 ? -number : number;
}

static lc_marshal_value take_number(parser *in, char type) {
    double number = 0;
    if (type == 'i') number = (int32_t)take_unsigned(in, 4);
    if (type == 'I') number = (double)(int64_t)take_unsigned(in, 8);
    if (type == 'l') number = take_long_integer(in);
    if (type == 'g') memcpy(&number, &(uint64_t){take_unsigned(in, 8)}, sizeof number);
    if (type == 'f' && !lc_parse_real(take_bytes(in, take_unsigned(in, 1)), &number)) number = NAN;
    return (lc_marshal_value){fabs(number) < 1e100 ? LC_MARSHAL_NUMBER : LC_MARSHAL_OTHER, .number = number};
}

static lc_marshal_value take_text(parser *in, size_t length_size) {
    return (lc_marshal_value){LC_MARSHAL_TEXT, .text = take_bytes(in, take_unsigned(in, length_size))};
}

/* No profiler shares one table of callers among functions, and a small file that did could stand for a huge one. */
static lc_marshal_value take_reference(parser *in, const rows *among) {
    uint64_t number = take_unsigned(in, 4);
    if (number >= among->count) complain(in, "it refers to a value that it lacks");
    lc_marshal_value copy = in->values.items[in->complaint ? 0 : among->items[number]];
    if (copy.kind == LC_MARSHAL_DICTIONARY && copy.count) complain(in, "it refers to a dictionary twice");
    copy.next = 0;
    return copy;
}

static lc_marshal_value begin_container(parser *in, lc_marshal_kind kind, uint64_t wanted) {
    if (in->depth == DEEPEST) complain(in, "it nests too deeply");
    if (!in->complaint) in->open[in->depth++] = (open_container){(uint32_t)in->values.count, 0, wanted};
    return (lc_marshal_value){.kind = kind};
}

/* Code starts with four, five or six numbers, by the version of Python. The first code in a file is a module's, in
   which all are 0 but the last two: the size of its stack, and its flags. */
static lc_marshal_value begin_code(parser *in) {
    enum { MOST_NUMBERS = 6 };
    size_t taken = 0;
    while (!in->code_numbers)
        if (++taken, take_unsigned(in, 4) || taken + 1 == MOST_NUMBERS) in->code_numbers = taken + 1;
    take_bytes(in, 4 * (in->code_numbers - taken));
    return begin_container(in, LC_MARSHAL_CODE, CODE_ITEMS);
}

/* After its line number, code has a table of lines. From Python 3.11 on it also has one of exceptions, and its fifth
   item is bytes and not a tuple. */
static void continue_code(parser *in, open_container *code) {
    const lc_marshal_value *values = in->values.items;
    uint32_t fifth = values[code->row].first;
    for (int i = 1; i < 5; i++) fifth = values[fifth].next;
    take_bytes(in, 4);
    code->wanted = values[fifth].kind == LC_MARSHAL_TEXT ? 2 : 1;
}

static lc_marshal_value take_complex(parser *in, char type_of_parts) {
    take_number(in, type_of_parts);
    take_number(in, type_of_parts);
    return (lc_marshal_value){.kind = LC_MARSHAL_OTHER};
}

static lc_marshal_value take_value(parser *in, char type) {
    // clang-format off
    switch (type) {
    case 'N': case 'T': case 'F': case 'S': case '.': return (lc_marshal_value){.kind = LC_MARSHAL_OTHER};
    case 'x': return take_complex(in, 'f');
    case 'y': return take_complex(in, 'g');
    case 'c': return begin_code(in);
    case ':': return begin_container(in, LC_MARSHAL_SEQUENCE, 3); /* a slice */
    case 'i': case 'I': case 'l': case 'g': case 'f': return take_number(in, type);
    case 's': case 't': case 'u': case 'a': case 'A': return take_text(in, 4);
    case 'z': case 'Z': return take_text(in, 1);
    case 'r': return take_reference(in, &in->referable);
    case 'R': return take_reference(in, &in->interned);
    case '(': case '[': case '<': case '>': return begin_container(in, LC_MARSHAL_SEQUENCE, take_unsigned(in, 4));
    case ')': return begin_container(in, LC_MARSHAL_SEQUENCE, take_unsigned(in, 1));
    case '{': return begin_container(in, LC_MARSHAL_DICTIONARY, UINT64_MAX);
    default: complain(in, "it has a kind of value that marshal does not write"); return (lc_marshal_value){0};
    }
    // clang-format on
}

static void add_to_container(parser *in, uint32_t row) {
    if (!in->depth) return;
    open_container *into = &in->open[in->depth - 1];
    lc_marshal_value *values = in->values.items;
    *(into->last_item ? &values[into->last_item].next : &values[into->row].first) = row;
    into->last_item = row;
    values[into->row].count++;
    into->wanted--;
    if (values[into->row].kind == LC_MARSHAL_CODE && values[into->row].count == CODE_ITEMS) continue_code(in, into);
}

static void read_next(parser *in) {
    uint64_t code = take_unsigned(in, 1);
    char type = (char)(code % MAY_BE_REFERRED_TO);
    size_t depth = in->depth;
    if (type == '0' && depth && in->values.items[in->open[depth - 1].row].kind == LC_MARSHAL_DICTIONARY) {
        in->open[depth - 1].wanted = 0;
        return;
    }
    lc_marshal_value value = take_value(in, type);
    if (in->values.count == UINT32_MAX) complain(in, "it has too many values");
    if (in->complaint) return;
    uint32_t row = (uint32_t)in->values.count;
    LC_PUSH(in->values, value);
    if (code >= MAY_BE_REFERRED_TO) LC_PUSH(in->referable, row);
    if (type == 't') LC_PUSH(in->interned, row);
    if (in->depth == depth) add_to_container(in, row);
}

bool lc_unmarshal(lc_text input, lc_marshal_values *values, lc_error *fault) {
    parser in = {.rest = input, .open = lc_alloc(DEEPEST, sizeof *in.open)};
    LC_EXTEND(in.values, 1);
    do {
        read_next(&in);
        while (in.depth && !in.open[in.depth - 1].wanted) {
            in.depth--;
            add_to_container(&in, in.open[in.depth].row);
        }
    } while (in.depth && !in.complaint);
    LC_EXTEND(in.values, 2);
    free(in.open);
    LC_ARRAY_FREE(in.referable);
    LC_ARRAY_FREE(in.interned);
    *values = in.values;
    return !in.complaint || lc_fail(fault, "byte %zu: %s", input.length - in.rest.length, in.complaint);
}
