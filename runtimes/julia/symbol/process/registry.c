#include "runtimes/julia/symbol/process/registry.h"

#include <elf.h>
#include <string.h>
#include <time.h>
#include <zlib.h>
#include <zstd.h>

enum { ATTEMPTS = 8, MAX_TREE_DEPTH = 64, MAX_OBJECT_BYTES = 1 << 30, MAX_IMAGES = 1 << 16, MAX_FUNCTIONS = 1 << 23 };

/* A std::map from addresses, highest first, and its nodes. The ABI of libstdc++ fixes both. */
typedef struct {
    uint64_t comparator, colour, root, leftmost, rightmost, count;
} tree;

typedef struct {
    uint64_t colour, parent, higher, lower, key;
} tree_node;

typedef struct {
    uint64_t key, value; /* the value's address, or 0 if nothing was found */
} tree_item;

void lc_julia_registry_free(lc_julia_registry *registry) {
    lc_map_free(&registry->misses);
    lc_map_free(&registry->images);
    lc_map_free(&registry->entries);
    LC_ARRAY_FREE(registry->instances);
}

static uint64_t registry_field(lc_julia_registry *registry, lc_julia_heap *heap, lc_julia_field field) {
    if (!registry->address) registry->address = lc_julia_word(heap, heap->layout.registry);
    return lc_julia_address(heap, registry->address, field);
}

/* False if the tree was caught in the middle of a change. */
static bool descend(lc_julia_heap *heap, uint64_t map, uint64_t address, tree_item *item) {
    tree before, after;
    *item = (tree_item){0};
    if (!lc_julia_read_now(heap, map, &before, sizeof before)) return false;
    uint64_t parent = map + offsetof(tree, colour), at = before.root;
    for (int depth = 0; at; depth++) {
        tree_node node;
        if (depth == MAX_TREE_DEPTH || !lc_julia_read_now(heap, at, &node, sizeof node) || node.parent != parent)
            return false;
        if (node.key <= address) *item = (tree_item){node.key, at + sizeof node};
        if (node.key == address) return true;
        parent = at;
        at = node.key < address ? node.higher : node.lower;
    }
    return lc_julia_read_now(heap, map, &after, sizeof after) && after.count == before.count;
}

/* The item with the highest key that is not above the address. */
static tree_item find_item(lc_julia_heap *heap, uint64_t map, uint64_t address) {
    for (int attempt = 0; attempt < ATTEMPTS && map && !heap->failure; attempt++) {
        tree_item item;
        if (descend(heap, map, address, &item)) return item;
        if (attempt) nanosleep(&(struct timespec){.tv_nsec = 50000L << attempt}, NULL);
    }
    return (tree_item){0};
}

/* From malloc, or NULL. */
static void *copy_array(lc_julia_heap *heap, uint64_t address, size_t count, size_t size) {
    void *items = lc_resize(NULL, count + 1, size);
    if (lc_julia_read_now(heap, address, items, count * size)) return items;
    free(items);
    return NULL;
}

static bool is_elf(const lc_jit_object *object) {
    return object->bytes && object->length >= sizeof(Elf64_Ehdr) && !memcmp(object->bytes, ELFMAG, SELFMAG);
}

/* Julia compresses with zstd where its LLVM has that, and otherwise with zlib. */
static bool decompress(lc_jit_object *object, size_t plain_length) {
    void *plain = lc_resize(NULL, plain_length, 1);
    uLongf length = plain_length;
    if (uncompress(plain, &length, object->bytes, object->length) != Z_OK)
        length = ZSTD_decompress(plain, plain_length, object->bytes, object->length);
    free(object->bytes);
    object->bytes = plain;
    object->length = plain_length;
    return length == plain_length;
}

/* `holder` is a LazyObjectInfo, whose vector Julia may decompress in place at any time. Older versions have an
   llvm::object::Binary, which their DWARF only declares: its buffer follows a vtable and a type id. Both the vector and
   the buffer start with a pointer and a length. */
static bool copy_object(lc_julia_heap *heap, uint64_t holder, lc_jit_object *object) {
    uint64_t buffer = lc_julia_has(heap, LC_JL_OBJECT_DATA) ? lc_julia_address(heap, holder, LC_JL_OBJECT_DATA)
                                                            : holder + 2 * sizeof(uint64_t);
    uint64_t plain_length = lc_julia_get(heap, holder, LC_JL_OBJECT_PLAIN_LENGTH);
    object->length = lc_julia_word(heap, buffer + sizeof(uint64_t));
    if (object->length > MAX_OBJECT_BYTES || plain_length > MAX_OBJECT_BYTES) return false;
    object->bytes = copy_array(heap, lc_julia_word(heap, buffer), object->length, 1);
    if (object->bytes && (is_elf(object) || (plain_length && decompress(object, plain_length) && is_elf(object))))
        return true;
    free(object->bytes);
    return false;
}

/* An object that was linked by JITLink, unlike one by RuntimeDyld, does not say where its code was put. */
static void place_section(lc_jit_object *object, uint64_t index) {
    Elf64_Ehdr header;
    memcpy(&header, object->bytes, sizeof header);
    if (!index || header.e_shoff > object->length || index >= (object->length - header.e_shoff) / sizeof(Elf64_Shdr))
        return;
    char *section = (char *)object->bytes + header.e_shoff + index * sizeof(Elf64_Shdr);
    memcpy(section + offsetof(Elf64_Shdr, sh_addr), &object->start, sizeof object->start);
}

bool lc_julia_registry_object(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t address,
                              lc_jit_object *object) {
    uint64_t map = registry_field(registry, heap, LC_JL_OBJECTS);
    tree objects;
    if (!lc_julia_read_now(heap, map, &objects, sizeof objects)) return false;
    if (objects.count != registry->objects) lc_map_clear(&registry->misses);
    registry->objects = objects.count;
    if (lc_map_get(&registry->misses, address)) return false;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        tree_item section = find_item(heap, map, address);
        lc_julia_refresh(heap);
        uint64_t size = lc_julia_get(heap, section.value, LC_JL_SECTION_SIZE);
        if (address - section.key >= size) break;
        *object = (lc_jit_object){.start = section.key, .end = section.key + size};
        if (copy_object(heap, lc_julia_get(heap, section.value, LC_JL_SECTION_OBJECT), object)) {
            place_section(object, lc_julia_get(heap, section.value, LC_JL_SECTION_INDEX));
            return true;
        }
        registry->damaged |= attempt == ATTEMPTS - 1;
    }
    *lc_map_at(&registry->misses, address) = 1;
    return false;
}

/* Julia 1.10 lists an image's functions as 32-bit offsets from a base, and later versions as addresses. */
static uint64_t image_entry(lc_julia_heap *heap, uint64_t base, uint64_t list, uint64_t index) {
    if (!base) return lc_julia_word(heap, list + index * sizeof(uint64_t));
    return base + (uint64_t)(int32_t)lc_julia_integer(heap, list + index * sizeof(int32_t), sizeof(int32_t));
}

static void add_image(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t image) {
    uint64_t count = lc_julia_get(heap, image, LC_JL_IMAGE_COUNT), first = registry->instances.count;
    uint64_t base = lc_julia_get(heap, image, LC_JL_IMAGE_CODE_BASE);
    uint32_t clones = lc_julia_get32(heap, image, LC_JL_IMAGE_CLONE_COUNT);
    if (!count || count > MAX_FUNCTIONS || clones > MAX_FUNCTIONS) return;
    LC_RESERVE(registry->instances, first + count);
    if (!lc_julia_read_now(heap, lc_julia_get(heap, image, LC_JL_IMAGE_INSTANCES), registry->instances.items + first,
                           count * sizeof(uint64_t)))
        return;
    registry->instances.count += count;
    uint64_t entries = lc_julia_get(heap, image, LC_JL_IMAGE_ENTRIES);
    for (uint64_t i = 0; i < count; i++)
        if (registry->instances.items[first + i])
            *lc_map_at(&registry->entries, image_entry(heap, base, entries, i)) = (uint32_t)(first + i + 1);

    /* Clones are the copies for this processor. The top bit of an index is a flag. */
    uint64_t indices = lc_julia_get(heap, image, LC_JL_IMAGE_CLONE_INDICES);
    entries = lc_julia_get(heap, image, LC_JL_IMAGE_CLONE_ENTRIES);
    for (uint64_t i = 0; i < clones; i++) {
        uint64_t index = lc_julia_integer(heap, indices + i * sizeof(uint32_t), sizeof(uint32_t)) & INT32_MAX;
        if (index < count)
            *lc_map_at(&registry->entries, image_entry(heap, base, entries, i)) = (uint32_t)(first + index + 1);
    }
}

/* Images are in an llvm::DenseMap: an array of load addresses, each followed by its record. The keys of unused slots
   are above every address. */
static void add_image_below(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t address) {
    uint64_t slot = lc_julia_word(heap, registry_field(registry, heap, LC_JL_IMAGES)), nearest = 0, image = 0;
    uint32_t slots = lc_julia_get32(heap, registry->address, LC_JL_IMAGE_SLOTS);
    for (uint32_t i = 0; i < slots && slots <= MAX_IMAGES && slot; i++) {
        uint64_t base = lc_julia_word(heap, slot), record = slot + sizeof base;
        if (base <= address && base > nearest) {
            nearest = base;
            image = record;
        }
        slot = lc_julia_address(heap, record, LC_JL_IMAGE_SIZE);
    }
    if (!image || lc_map_get(&registry->images, nearest)) return;
    *lc_map_at(&registry->images, nearest) = 1;
    add_image(registry, heap, image);
}

uint64_t lc_julia_registry_function(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t entry) {
    if (!lc_map_get(&registry->entries, entry)) {
        tree_item function = find_item(heap, registry_field(registry, heap, LC_JL_FUNCTIONS), entry);
        /* The value is a pair of the code's size and the instance. */
        if (function.value && function.key == entry) return lc_julia_word(heap, function.value + sizeof(uint64_t));
        add_image_below(registry, heap, entry);
    }
    uint32_t row = lc_map_get(&registry->entries, entry);
    return row ? registry->instances.items[row - 1] : 0;
}
