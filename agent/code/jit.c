/* Generated code, found through two lists that JIT compilers keep for debuggers, newest entry first.

   GDB's list has each object's ELF bytes, and so its names and lines. Julia fills it only if it was started with
   ENABLE_GDBLISTENER. libunwind's list is always filled, and says only where code and its unwind tables are: the
   recorder then asks the runtime for the rest. */
#include <string.h>

#include "agent/code/code.h"
#include "agent/support/own_memory.h"
#include "agent/support/probe.h"
#include "base/memory.h"
#include "unwind/image.h"

enum { MOST_OBJECTS = 1 << 17, OBJECTS_IN_A_PIECE = 1 << 10, MOST_LISTS = 8 };

typedef struct entry {
    const struct entry *next, *previous;
    union {
        struct {
            uint64_t address, size;
        } elf; /* GDB's jit_code_entry */
        struct {
            uint64_t start, end, global_pointer;
            int32_t format, padding;
            uint64_t rest[3];
        } unwind; /* libunwind's unw_dyn_info_t */
    };
} entry;

enum { GDB_FIRST_ENTRY_OFFSET = 16, UNWIND_FIRST_ENTRY_OFFSET = 8, GDB_ENTRY_BYTES = 32 };

typedef struct {
    const entry *listed;
    _Atomic uint32_t announced_in;
} object;

typedef struct {
    uint64_t start, end;
} range;

/* The ranges lie apart from the rest, because a search reads them all. */
typedef struct {
    range ranges[OBJECTS_IN_A_PIECE];
    object objects[OBJECTS_IN_A_PIECE];
} piece;

/* Only grows. */
typedef struct {
    _Atomic uint32_t count;
    void *_Atomic pieces[MOST_OBJECTS / OBJECTS_IN_A_PIECE];
} table;

typedef struct {
    uint64_t head; /* where the pointer to its first entry is */
    const entry *newest_seen;
    bool has_elf;
} list;

static table with_elf, without_elf;
/* Held while the tables grow. Nobody waits for it: a handler that finds it taken goes without. */
static atomic_flag growing = ATOMIC_FLAG_INIT;
static list lists[MOST_LISTS];
static size_t list_count;
static uint64_t libraries_version;

void lc_jit_begin_image(void) {
    atomic_flag_clear(&growing);
}

static bool read_elf(const entry *listed, lc_jit_image *image) {
    return lc_is_readable((uintptr_t)listed, GDB_ENTRY_BYTES) && listed->elf.size <= LC_LARGEST_IMAGE &&
           lc_is_readable(listed->elf.address, listed->elf.size) &&
           lc_jit_image_read(lc_pointer_to(listed->elf.address), listed->elf.size, image);
}

/* The length of the .eh_frame that starts here, or 0 if none does. */
static uint64_t measure_eh_frame(uint64_t start) {
    static const uint8_t common_entry[] = {0, 0, 0, 0, 1, 'z'};
    if (!lc_is_readable(start, 4 + sizeof common_entry) ||
        memcmp(lc_pointer_to(start + 4), common_entry, sizeof common_entry) != 0)
        return 0;
    uint64_t end = start, readable_end = lc_page_of(start) + LC_PAGE;
    for (uint32_t length;; end += 4 + length) {
        memcpy(&length, lc_pointer_to(end), sizeof length);
        uint64_t needed = end + 4 + length + 4;
        if (!length || length > LC_LARGEST_IMAGE) return end - start;
        if (needed > readable_end && !lc_is_readable(readable_end, needed - readable_end)) return end - start;
        readable_end = LC_MAX(readable_end, lc_page_of(needed - 1) + LC_PAGE);
    }
}

static bool read_unwind_entry(const entry *listed, lc_jit_image *image) {
    if (!lc_is_readable((uintptr_t)listed, sizeof *listed)) return false;
    *image = (lc_jit_image){.start = listed->unwind.start, .end = listed->unwind.end};
    /* The table's base is the second of these words, or the third since libunwind gained a field before it. */
    for (size_t i = 1; i < LC_COUNT_OF(listed->unwind.rest) && !image->eh_frame_size; i++) {
        image->eh_frame_size = measure_eh_frame(listed->unwind.rest[i]);
        image->eh_frame = image->eh_frame_size ? listed->unwind.rest[i] : 0;
    }
    return true;
}

static bool use_object(const lc_code_thread *thread, object *found, range place, bool has_elf, lc_unwind_code *code) {
    lc_jit_image image;
    /* Read afresh, since a compiler may have withdrawn the object. */
    if (!(has_elf ? read_elf : read_unwind_entry)(found->listed, &image) || image.start != place.start ||
        image.end != place.end || !lc_is_readable(image.start, image.end - image.start))
        return false;
    *code = (lc_unwind_code){.start = image.start, .end = image.end, .text = lc_own_window(image.start, image.end)};
    if (lc_is_readable(image.eh_frame, image.eh_frame_size)) {
        code->eh_frame = image.eh_frame;
        code->tables = lc_own_window(image.eh_frame, image.eh_frame + image.eh_frame_size);
    }
    if (found->announced_in == thread->image) return true;
    lc_wire_code record = {.start = image.start, .end = image.end, .kind = has_elf ? LC_CODE_MEMORY : LC_CODE_JIT};
    if (has_elf) record.byte_count = found->listed->elf.size;
    if (!lc_code_announce(thread, &record, "", has_elf ? lc_pointer_to(found->listed->elf.address) : NULL))
        return false;
    found->announced_in = thread->image;
    return true;
}

static bool search(const lc_code_thread *thread, table *in, uint32_t first, uint64_t address, lc_unwind_code *code) {
    for (uint32_t end = in->count, start; end > first; end = start) {
        start = LC_MAX((end - 1) / OBJECTS_IN_A_PIECE * OBJECTS_IN_A_PIECE, first);
        piece *part = in->pieces[start / OBJECTS_IN_A_PIECE];
        for (uint32_t i = (end - 1) % OBJECTS_IN_A_PIECE + 1; i-- > start % OBJECTS_IN_A_PIECE;)
            if (address >= part->ranges[i].start && address < part->ranges[i].end &&
                use_object(thread, &part->objects[i], part->ranges[i], in == &with_elf, code))
                return true;
    }
    return false;
}

bool lc_jit_find_known(const lc_code_thread *thread, uint64_t address, lc_unwind_code *code) {
    return search(thread, &with_elf, 0, address, code) || search(thread, &without_elf, 0, address, code);
}

static void add_list(uint64_t head, bool has_elf) {
    for (size_t i = 0; i < list_count; i++)
        if (lists[i].head == head) return;
    if (list_count < MOST_LISTS) lists[list_count++] = (list){.head = head, .has_elf = has_elf};
}

static void look_for_lists(const lc_dynamic *library) {
    uint64_t descriptor = lc_dynamic_address_of(library, "__jit_debug_descriptor");
    if (descriptor) add_list(descriptor + GDB_FIRST_ENTRY_OFFSET, true);
    uint64_t locate = lc_dynamic_address_of(library, "_U_dyn_info_list_addr");
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the function only returns a constant */
    if (locate) add_list(((uint64_t(*)(void))locate)() + UNWIND_FIRST_ENTRY_OFFSET, false);
}

static void add_new_entries(list *from) {
    if (!lc_is_readable(from->head, sizeof(void *))) return;
    table *into = from->has_elf ? &with_elf : &without_elf;
    const entry *first = *(const entry *const *)lc_pointer_to(from->head), *listed = first;
    for (size_t steps = 0; listed != from->newest_seen && steps < MOST_OBJECTS; steps++, listed = listed->next) {
        if (into->count == MOST_OBJECTS || !lc_is_readable((uintptr_t)listed, GDB_ENTRY_BYTES)) break;
        lc_jit_image image = {.start = listed->unwind.start, .end = listed->unwind.end};
        if (from->has_elf && !read_elf(listed, &image)) continue;
        uint32_t index = into->count;
        piece *part = lc_map_once(&into->pieces[index / OBJECTS_IN_A_PIECE], sizeof *part);
        if (!part) break;
        part->ranges[index % OBJECTS_IN_A_PIECE] = (range){image.start, image.end};
        part->objects[index % OBJECTS_IN_A_PIECE].listed = listed;
        into->count = index + 1;
    }
    from->newest_seen = first;
}

static bool grow_and_search(const lc_code_thread *thread, table *in, uint64_t address, lc_unwind_code *code) {
    uint32_t first = in->count;
    if (atomic_flag_test_and_set(&growing)) return false;
    /* An object joins libunwind's list just before GDB's, and must not be known by the poorer of the two. */
    if (in == &with_elf || !with_elf.count)
        for (size_t i = 0; i < list_count; i++)
            if (lists[i].has_elf == (in == &with_elf)) add_new_entries(&lists[i]);
    atomic_flag_clear(&growing);
    return search(thread, in, first, address, code);
}

static bool search_new(const lc_code_thread *thread, uint64_t address, lc_unwind_code *code) {
    return grow_and_search(thread, &with_elf, address, code) || grow_and_search(thread, &without_elf, address, code);
}

bool lc_jit_find_new(const lc_code_thread *thread, uint64_t address, lc_unwind_code *code) {
    if (search_new(thread, address, code)) return true;
    if (atomic_flag_test_and_set(&growing)) return false;
    size_t before = list_count;
    lc_libraries_visit_if_changed(&libraries_version, look_for_lists);
    bool more_lists = list_count > before;
    atomic_flag_clear(&growing);
    return more_lists && search_new(thread, address, code);
}
