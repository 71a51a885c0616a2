#include "runtimes/julia/symbol/process/heap.h"

#include <errno.h>
#include <string.h>

#include "arch/arch.h"
#include "os/process_memory.h"

enum {
    PAGE_COUNT = 128,
    MAX_TEXT = 4096,
    MAX_ITEMS = 1 << 22,
    MAX_WHERE_CLAUSES = 64,
    HEADER_FLAGS = 15, /* the collector's bits, beside the type in the word before an object */
};

struct lc_julia_pages {
    uint64_t starts[PAGE_COUNT];
    char bytes[PAGE_COUNT][LC_PAGE];
};

void lc_julia_heap_free(lc_julia_heap *heap) {
    free(heap->pages);
    lc_strings_free(&heap->texts);
    lc_map_free(&heap->symbols);
    lc_map_free(&heap->kinds);
}

void lc_julia_refresh(lc_julia_heap *heap) {
    if (!heap->pages) heap->pages = lc_alloc(1, sizeof *heap->pages);
    memset(heap->pages->starts, 0, sizeof heap->pages->starts);
}

bool lc_julia_read_now(lc_julia_heap *heap, uint64_t address, void *bytes, size_t length) {
    /* A pid that has been found gone may be another process's by now. */
    if (heap->failure || address < LC_PAGE) return false;
    if (lc_read_memory(heap->pid, address, bytes, length)) return true;
    if (errno != EFAULT) heap->failure = errno;
    return false;
}

/* The copy of the byte at `address` and of the rest of its page, or NULL. */
static const char *copy_of(lc_julia_heap *heap, uint64_t address) {
    uint64_t start = address - address % LC_PAGE, slot = address / LC_PAGE % PAGE_COUNT;
    if (!start) return NULL;
    if (heap->pages->starts[slot] != start) {
        if (!lc_julia_read_now(heap, start, heap->pages->bytes[slot], LC_PAGE)) return NULL;
        heap->pages->starts[slot] = start;
    }
    return heap->pages->bytes[slot] + (address - start);
}

uint64_t lc_julia_integer(lc_julia_heap *heap, uint64_t address, size_t size) {
    uint64_t value = 0;
    const char *copy = address % size ? NULL : copy_of(heap, address);
    if (copy) memcpy(&value, copy, size);
    return value;
}

uint64_t lc_julia_word(lc_julia_heap *heap, uint64_t address) {
    return lc_julia_integer(heap, address, sizeof(uint64_t));
}

uint64_t lc_julia_get(lc_julia_heap *heap, uint64_t object, lc_julia_field field) {
    return lc_julia_word(heap, lc_julia_address(heap, object, field));
}

uint32_t lc_julia_get32(lc_julia_heap *heap, uint64_t object, lc_julia_field field) {
    return (uint32_t)lc_julia_integer(heap, lc_julia_address(heap, object, field), sizeof(uint32_t));
}

lc_string lc_julia_text_at(lc_julia_heap *heap, uint64_t address) {
    char text[MAX_TEXT];
    for (size_t length = 0; length < sizeof text; length++) {
        const char *copy = copy_of(heap, address + length);
        if (!copy) break;
        text[length] = *copy;
        if (!*copy) return lc_intern_bytes(&heap->texts, text, length);
    }
    return 0;
}

lc_string lc_julia_symbol(lc_julia_heap *heap, uint64_t symbol) {
    lc_string text = lc_map_get(&heap->symbols, symbol);
    if (text) return text;
    text = lc_julia_text_at(heap, lc_julia_address(heap, symbol, LC_JL_SYMBOL_TEXT));
    if (text) *lc_map_at(&heap->symbols, symbol) = text;
    return text;
}

const char *lc_julia_symbol_text(lc_julia_heap *heap, uint64_t symbol) {
    lc_string text = lc_julia_symbol(heap, symbol);
    return lc_strings_get(&heap->texts, text).text;
}

const char *lc_julia_name(lc_julia_heap *heap, uint64_t object, lc_julia_field field) {
    return lc_julia_symbol_text(heap, lc_julia_get(heap, object, field));
}

uint64_t lc_julia_type_of_tag(lc_julia_heap *heap, uint64_t tag) {
    if (!tag || tag >= LC_PAGE) return tag;
    return lc_julia_word(heap, heap->layout.small_types + tag);
}

static uint64_t tag_of(lc_julia_heap *heap, uint64_t object) {
    return object ? lc_julia_word(heap, object - sizeof(uint64_t)) & ~(uint64_t)HEADER_FLAGS : 0;
}

uint64_t lc_julia_type_of(lc_julia_heap *heap, uint64_t object) {
    return lc_julia_type_of_tag(heap, tag_of(heap, object));
}

const char *lc_julia_builtin_name(lc_julia_heap *heap, uint64_t type) {
    uint64_t name = lc_julia_get(heap, type, LC_JL_TYPE_NAME);
    const char *module = lc_julia_name(heap, lc_julia_get(heap, name, LC_JL_TYPENAME_MODULE), LC_JL_MODULE_NAME);
    return !strcmp(module, "Core") || !strcmp(module, "Base") ? lc_julia_name(heap, name, LC_JL_TYPENAME_NAME) : "";
}

lc_julia_kind lc_julia_kind_of(lc_julia_heap *heap, uint64_t object) {
    static const char *const names[] = {
        [LC_JL_DATATYPE] = "DataType",    [LC_JL_UNION] = "Union",
        [LC_JL_UNIONALL] = "UnionAll",    [LC_JL_BOTTOM] = "TypeofBottom",
        [LC_JL_VARIABLE] = "TypeVar",     [LC_JL_VARARG] = "TypeofVararg",
        [LC_JL_SYMBOL] = "Symbol",        [LC_JL_MODULE] = "Module",
        [LC_JL_METHOD] = "Method",        [LC_JL_INSTANCE] = "MethodInstance",
        [LC_JL_CODE] = "CodeInstance",    [LC_JL_DEBUGINFO] = "DebugInfo",
        [LC_JL_ENTRY] = "TypeMapEntry",   [LC_JL_LEVEL] = "TypeMapLevel",
        [LC_JL_SVEC] = "SimpleVector",    [LC_JL_ARRAY] = "Array",
        [LC_JL_MEMORY] = "GenericMemory",
    };
    uint64_t tag = tag_of(heap, object);
    lc_julia_kind kind = lc_map_get(&heap->kinds, tag);
    if (kind) return kind;
    uint64_t type = lc_julia_type_of_tag(heap, tag);
    if (!lc_julia_get(heap, type, LC_JL_TYPE_NAME)) return LC_JL_UNREADABLE;
    const char *name = lc_julia_builtin_name(heap, type);
    kind = LC_JL_OTHER;
    for (lc_julia_kind each = LC_JL_DATATYPE; each < LC_COUNT_OF(names); each++)
        if (!strcmp(name, names[each])) kind = each;
    *lc_map_at(&heap->kinds, tag) = kind;
    return kind;
}

uint64_t lc_julia_as(lc_julia_heap *heap, uint64_t object, lc_julia_kind kind) {
    return lc_julia_kind_of(heap, object) == kind ? object : 0;
}

uint64_t lc_julia_unwrap(lc_julia_heap *heap, uint64_t type) {
    for (int i = 0; i < MAX_WHERE_CLAUSES && lc_julia_as(heap, type, LC_JL_UNIONALL); i++)
        type = lc_julia_get(heap, type, LC_JL_UNIONALL_BODY);
    return type;
}

lc_julia_list lc_julia_items(lc_julia_heap *heap, uint64_t object) {
    lc_julia_list list = {0};
    lc_julia_kind kind = lc_julia_kind_of(heap, object);
    if (kind == LC_JL_SVEC) {
        list = (lc_julia_list){lc_julia_address(heap, object, LC_JL_SVEC_ITEMS), lc_julia_word(heap, object)};
    } else if (kind == LC_JL_ARRAY) {
        list.items = lc_julia_get(heap, object, LC_JL_ARRAY_ITEMS);
        list.count = lc_julia_get(heap, object, LC_JL_ARRAY_LENGTH);
    } else if (kind == LC_JL_MEMORY) {
        list.items = lc_julia_get(heap, object, LC_JL_MEMORY_ITEMS);
        list.count = lc_julia_get(heap, object, LC_JL_MEMORY_LENGTH);
    }
    return list.items && list.count <= MAX_ITEMS ? list : (lc_julia_list){0};
}

lc_julia_list lc_julia_parameters(lc_julia_heap *heap, uint64_t type) {
    return lc_julia_items(heap, lc_julia_get(heap, lc_julia_as(heap, type, LC_JL_DATATYPE), LC_JL_TYPE_PARAMETERS));
}

uint64_t lc_julia_item(lc_julia_heap *heap, lc_julia_list list, uint64_t index) {
    return index < list.count ? lc_julia_word(heap, list.items + index * sizeof(uint64_t)) : 0;
}
