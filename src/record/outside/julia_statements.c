#include "record/outside/julia_statements.h"

#include <string.h>

#include "base/hash.h"
#include "os/process_memory.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/runtime.h"

/* A thread may have moved on before its stack is read, so one miss does not show that a call is not the interpreter's.
 */
enum { MISSES_TO_GIVE_UP = 16 };

/* 0 if the recorder could not be told. */
static uint64_t announce(lc_julia_statement_reader *reader, lc_wire_place place, const char *file) {
    uint64_t parts[] = {place.outer, place.owner, place.kind, place.line, lc_hash_bytes(file, strlen(file))};
    place.runtime = LC_RUNTIME_julia;
    place.address = lc_hash_bytes(parts, sizeof parts) | LC_PLACE_BIT;
    uint32_t *is_announced = lc_map_at(&reader->announced, place.address);
    if (!*is_announced) *is_announced = lc_feed_place(reader->feed, &place, file);
    return *is_announced ? place.address : 0;
}

static uint64_t address_of_found(lc_julia_statement_reader *reader) {
    const lc_julia_interpreted *found = &reader->found;
    lc_wire_place place = {.owner = found->owner, .kind = found->is_method ? LC_PLACE_METHOD : LC_PLACE_TOP_LEVEL};
    uint64_t address = 0;
    for (size_t i = 0; i < found->statement.frames.count && (address || !i); i++) {
        place.line = found->statement.frames.items[i].place.line;
        address = announce(reader, place, found->statement.frames.items[i].place.file);
        place = (lc_wire_place){.outer = address, .kind = LC_PLACE_MACRO};
    }
    return address;
}

static size_t read_stack(pid_t pid, const lc_memory_window *copy, uint64_t address, uint8_t *bytes, size_t length) {
    if (!copy) return lc_read_some_memory(pid, address, bytes, length);
    if (address < copy->start || address > copy->end || length > copy->end - address) return 0;
    memcpy(bytes, copy->bytes + (address - copy->start), length);
    return length;
}

void lc_show_julia_statements(lc_julia_statement_reader *reader, uint64_t *frames, const uint64_t *stack_pointers,
                              uint32_t count, const lc_memory_window *copy) {
    for (uint32_t i = 1; i + 1 < count; i++) {
        if (frames[i] - reader->runtime_start >= reader->runtime_size) continue;
        if (lc_map_get(&reader->misses, frames[i]) >= MISSES_TO_GIVE_UP) continue;
        uint8_t bytes[LC_JULIA_STATE_REACH];
        size_t length = LC_MIN(stack_pointers[i + 1] - stack_pointers[i], sizeof bytes);
        if (read_stack(reader->pid, copy, stack_pointers[i], bytes, length) != length) continue;
        if (!reader->julia) reader->julia = lc_julia_process_open(reader->pid);
        lc_julia_stack_frame frame = {bytes, length, stack_pointers[i + 1]};
        bool has_state = lc_julia_find_interpreted(reader->julia, frame, &reader->found);
        uint32_t *misses = lc_map_at(&reader->misses, frames[i]);
        *misses = has_state ? 0 : *misses + 1;
        uint64_t address = has_state ? address_of_found(reader) : 0;
        if (address) frames[i] = address;
    }
}

void lc_julia_statement_reader_reset(lc_julia_statement_reader *reader) {
    lc_julia_process_close(reader->julia);
    lc_map_free(&reader->misses);
    lc_map_free(&reader->announced);
    LC_ARRAY_FREE(reader->found.statement.list);
    LC_ARRAY_FREE(reader->found.statement.frames);
    *reader = (lc_julia_statement_reader){.pid = reader->pid, .feed = reader->feed};
}
