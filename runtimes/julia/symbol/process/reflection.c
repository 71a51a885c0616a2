#include "runtimes/julia/symbol/process/reflection.h"

#include <string.h>

enum { WORD = 8, MAX_FIELDS = 64 };

/* The head of jl_datatype_layout_t, as in julia.h. A size and an offset for each field follow it. */
enum { LAYOUT_FLAGS = 18, LAYOUT_FIELDS = 20 };

typedef struct {
    lc_julia_heap *heap;
    uint64_t names, layout; /* the offsets of TypeName.names and DataType.layout */
} mirror;

/* MAX_FIELDS if the type has no such field. */
static uint64_t field_index(mirror in, uint64_t type, const char *spellings) {
    uint64_t names = lc_julia_word(in.heap, lc_julia_get(in.heap, type, LC_JL_TYPE_NAME) + in.names);
    lc_julia_list list = {lc_julia_address(in.heap, names, LC_JL_SVEC_ITEMS), lc_julia_word(in.heap, names)};
    for (uint64_t i = 0; i < list.count && i < MAX_FIELDS; i++)
        if (lc_julia_is_spelled(spellings, lc_julia_symbol_text(in.heap, lc_julia_item(in.heap, list, i)))) return i;
    return MAX_FIELDS;
}

static int32_t field_offset(mirror in, uint64_t type, const char *spellings) {
    uint64_t index = field_index(in, type, spellings), layout = lc_julia_word(in.heap, type + in.layout);
    uint64_t width = 1U << (lc_julia_integer(in.heap, layout + LAYOUT_FLAGS, 2) >> 1 & 3);
    if (index == MAX_FIELDS || !layout) return -1;
    return (int32_t)lc_julia_integer(in.heap, layout + LAYOUT_FIELDS + (2 * index + 1) * width, width);
}

/* Where to start from, and what no type describes. The first are checked by DataType's description of itself, and the
   registry's by finding ELF at the end of them. */
static void assume_offsets(int32_t *offsets) {
    offsets[LC_JL_TYPE_NAME] = offsets[LC_JL_MODULE_NAME] = offsets[LC_JL_OBJECTS] = offsets[LC_JL_SECTION_OBJECT] = 0;
    offsets[LC_JL_SVEC_ITEMS] = offsets[LC_JL_MODULE_PARENT] = offsets[LC_JL_SECTION_SIZE] = WORD;
    offsets[LC_JL_SYMBOL_TEXT] = 3 * WORD;
    offsets[LC_JL_FUNCTIONS] = 6 * WORD;
}

static bool find_mirror(mirror *found) {
    uint64_t datatype = lc_julia_word(found->heap, found->heap->layout.describers[LC_JL_TYPE_NAME]);
    for (found->names = WORD; datatype && found->names < (uint64_t)MAX_FIELDS * WORD; found->names += WORD) {
        if (field_index(*found, datatype, "name")) continue;
        found->layout = field_index(*found, datatype, "layout") * WORD;
        return field_offset(*found, datatype, "layout") == (int32_t)found->layout;
    }
    return false;
}

bool lc_julia_reflect(lc_julia_heap *heap) {
    lc_julia_layout before = heap->layout;
    int32_t *offsets = heap->layout.offsets;
    assume_offsets(offsets);
    mirror in = {.heap = heap};
    if (!find_mirror(&in)) {
        heap->layout = before;
        return false;
    }
    for (lc_julia_field field = 0; field < LC_JL_FIELD_COUNT; field++) {
        uint64_t type = lc_julia_word(heap, heap->layout.describers[field]);
        if (type && offsets[field] < 0) offsets[field] = field_offset(in, type, lc_julia_member_name(field));
    }
    /* Compressed objects came in the same release as DebugInfo. */
    if (lc_julia_has(heap, LC_JL_CODE_DEBUGINFO)) {
        offsets[LC_JL_OBJECT_DATA] = 0;
        offsets[LC_JL_OBJECT_PLAIN_LENGTH] = 3 * WORD;
    }
    return true;
}
