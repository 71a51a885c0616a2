#include "record/build/stacks/address_space.h"

#include <string.h>

#include "query/runtimes.h"
#include "record/build/stacks/runtime_calls.h"
#include "record/build/stacks/tail_calls.h"

/* The first range that ends above the address. */
static size_t position_of(const lc_address_space *space, uint64_t address) {
    size_t low = 0, high = space->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->ranges.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static lc_code_range *range_at(const lc_address_space *space, uint64_t address) {
    size_t at = position_of(space, address);
    return at < space->ranges.count && space->ranges.items[at].start <= address ? &space->ranges.items[at] : NULL;
}

static void replace(lc_address_space *space, lc_code_range range) {
    size_t first = position_of(space, range.start), past = first;
    while (past < space->ranges.count && space->ranges.items[past].start < range.end)
        free(space->ranges.items[past++].bytes);
    if (past > first) lc_map_clear(&space->moved_calls);
    LC_RESERVE(space->ranges, space->ranges.count + 1);
    lc_code_range *ranges = space->ranges.items;
    memmove(ranges + first + 1, ranges + past, (space->ranges.count - past) * sizeof *ranges);
    ranges[first] = range;
    space->ranges.count += first + 1 - past;
    space->version++;
}

static lc_binary *add_file(lc_address_space *space, const lc_wire_code *code, int fd) {
    lc_forget_tail_calls(space);
    lc_forget_runtime_calls(space);
    char *real = realpath(code->path, NULL);
    const char *path = real ? real : code->path;
    lc_runtimes_note_file(&space->runtimes, path);
    lc_binary_file file = {path, fd, code->build_id, code->build_id_length};
    lc_binary *binary = lc_symbolizer_add_file(space->symbols->symbolizer, file);
    free(real);
    return binary;
}

void lc_address_space_add(lc_address_space *space, const lc_wire_code *code, int fd) {
    lc_code_range range = {.start = code->start, .end = code->end, .bias = code->bias};
    if (code->kind == LC_CODE_FILE) {
        range.binary = add_file(space, code, fd);
        range.threading = lc_threading_runtime_of(lc_binary_path(range.binary));
        if (range.threading) space->threading = range.threading;
    }
    if (code->kind == LC_CODE_MEMORY) {
        range.is_vdso = code->path[0];
        if (range.is_vdso) range.binary = space->symbols->vdso;
        if (!range.binary) range.bytes = lc_alloc(range.expected = code->byte_count, 1);
    }
    /* Two threads may announce one image at once, and their bytes are the same. */
    const lc_code_range *known = range_at(space, code->start);
    if (known && known->bytes && known->end == range.end && known->expected == range.expected)
        free(range.bytes);
    else
        replace(space, range);
}

void lc_address_space_add_bytes(lc_address_space *space, const lc_wire_code_bytes *part) {
    lc_code_range *range = range_at(space, part->start);
    if (!range || !range->bytes || part->offset != range->received || part->length > range->expected - range->received)
        return;
    memcpy(range->bytes + range->received, part->bytes, part->length);
    range->received += part->length;
    if (range->received < range->expected) return;
    lc_symbol_context *symbols = space->symbols;
    range->binary =
        lc_symbolizer_add_image(symbols->symbolizer, range->is_vdso ? "[vdso]" : NULL, range->bytes, range->expected);
    if (range->is_vdso) symbols->vdso = range->binary;
    range->bytes = NULL;
    space->version++;
}

static void keep_sources(lc_address_space *space, lc_binary *binary, uint64_t address) {
    lc_keep_sources(&space->symbols->sources, space->symbols->profile,
                    (lc_code_origin){space->pid, space->started_at, binary, address});
}

void lc_address_space_move_lines(lc_address_space *space, const lc_wire_moved_lines *record) {
    lc_moved_lines_add(&space->moved_lines, space->symbols->profile, record);
    space->version++;
}

/* None for an address that was never announced. */
static lc_inline_stack frames_of_place(const lc_address_space *space, uint64_t address) {
    uint32_t row = lc_map_get(&space->place_rows, address);
    return row ? space->places.items[row - 1] : (lc_inline_stack){0};
}

void lc_address_space_add_place(lc_address_space *space, const lc_wire_place *place) {
    if (lc_map_get(&space->place_rows, place->address)) return;
    lc_inline_stack frames =
        lc_symbolize_place(space->symbols->symbolizer, &space->runtimes, place, frames_of_place(space, place->outer));
    LC_PUSH(space->places, frames);
    *lc_map_at(&space->place_rows, place->address) = (uint32_t)space->places.count;
    keep_sources(space, NULL, 0);
}

static lc_loaded_binary loaded_binary(const lc_address_space *space, const lc_code_range *range) {
    return (lc_loaded_binary){&space->runtimes, range->binary, range->bias};
}

const lc_code_range *lc_address_space_range_at(const lc_address_space *space, uint64_t address) {
    const lc_code_range *range = range_at(space, address);
    return range && range->binary ? range : NULL;
}

/* Code that came without its bytes may be known to the runtime that compiled it. */
static const lc_code_range *find_named_range(lc_address_space *space, uint64_t address) {
    const lc_code_range *range = lc_address_space_range_at(space, address);
    if (range) return range;
    lc_jit_object object;
    if (!lc_runtimes_find_jit_object(&space->runtimes, address, &object)) return NULL;
    lc_binary *binary = lc_symbolizer_add_image(space->symbols->symbolizer, NULL, object.bytes, object.length);
    replace(space, (lc_code_range){.start = object.start, .end = object.end, .binary = binary});
    return range_at(space, address);
}

bool lc_address_space_is_ready_for(lc_address_space *space, const lc_wire_sample *sample) {
    if (!space->pid || space->runtimes.names_jit_code) return true;
    if (space->generated) space->version += lc_jit_symbols_advance(space->generated, sample->time);
    for (size_t i = 0; i < sample->added; i++) {
        if (find_named_range(space, sample->frames[i])) continue;
        if (!space->generated) {
            space->generated = lc_jit_symbols_open(space->symbols->profile, space->pid, space->started_at);
            space->version += lc_jit_symbols_advance(space->generated, sample->time);
        }
        if (lc_jit_symbols_may_come(space->generated, sample->frames[i])) return false;
    }
    return true;
}

void lc_address_space_add_method(lc_address_space *space, const lc_wire_method *method) {
    if (!space->pid || space->runtimes.names_jit_code) return;
    if (!space->generated)
        space->generated = lc_jit_symbols_open(space->symbols->profile, space->pid, space->started_at);
    lc_jit_symbols_add(space->generated, method);
    space->version++;
}

static lc_inline_stack locate_generated(lc_address_space *space, uint64_t address) {
    lc_symbol_context *symbols = space->symbols;
    lc_inline_stack location =
        space->generated ? lc_jit_symbols_locate(space->generated, address) : (lc_inline_stack){0};
    if (!location.count) return lc_symbolize_unknown(symbols->symbolizer);
    keep_sources(space, NULL, 0);
    return location;
}

lc_inline_stack lc_address_space_locate(lc_address_space *space, uint64_t address) {
    if (address & LC_PLACE_BIT) return frames_of_place(space, address);
    lc_symbol_context *symbols = space->symbols;
    const lc_code_range *range = find_named_range(space, address);
    lc_inline_stack location =
        range ? lc_symbolize(symbols->symbolizer, loaded_binary(space, range), address - range->bias)
              : locate_generated(space, address);
    if (range) keep_sources(space, range->binary, address - range->bias);
    return location;
}

bool lc_address_space_has_line(lc_address_space *space, uint64_t address) {
    lc_inline_stack location = lc_address_space_locate(space, address);
    return location.count && space->symbols->profile->frames.items[location.frames[0]].line;
}

lc_function_code lc_address_space_code_at(lc_address_space *space, uint64_t address) {
    if (address & LC_PLACE_BIT) return (lc_function_code){0};
    const lc_code_range *range = find_named_range(space, address);
    if (!range) return space->generated ? lc_jit_symbols_code_at(space->generated, address) : (lc_function_code){0};
    lc_function_code code = lc_code_at(space->symbols->symbolizer, range->binary, address - range->bias);
    code.start += range->bias;
    return code;
}

lc_location_id lc_address_space_location_of(lc_address_space *space, uint64_t address) {
    lc_inline_stack frames = lc_address_space_locate(space, address);
    const lc_code_range *range = lc_address_space_range_at(space, address);
    return range ? lc_add_location(space->symbols->symbolizer, range->binary, address - range->bias, frames) : 0;
}

void lc_address_space_move_call(lc_address_space *space, uint64_t call, lc_frame frame) {
    *lc_map_at(&space->moved_calls, call) = lc_profile_add_frame(space->symbols->profile, frame);
    space->version++;
}

static lc_frame_id with_flags(lc_profile *profile, lc_frame_id id, uint32_t flags) {
    lc_frame frame = profile->frames.items[id];
    frame.flags |= flags;
    return lc_profile_add_frame(profile, frame);
}

static lc_stack_id push_location(lc_address_space *space, lc_stack_id caller, uint64_t address,
                                 lc_inline_stack location, bool is_root) {
    lc_profile *profile = space->symbols->profile;
    uint32_t flags = lc_runtime_frame_flags(space, address);
    lc_frame_id moved = lc_map_get(&space->moved_calls, address);
    for (uint32_t i = 0; i < location.count; i++) {
        lc_frame_id frame = moved && i + 1 == location.count ? moved : location.frames[i];
        frame = lc_moved_lines_renumber(&space->moved_lines, profile, caller, frame);
        if (flags) frame = with_flags(profile, frame, flags);
        if (is_root && caller && !i) frame = with_flags(profile, frame, LC_FRAME_CONTINUES);
        caller = lc_runtimes_push_frame(&space->runtimes, caller, frame,
                                        i + 1 < location.count ? location.frames[i + 1] : 0);
    }
    return caller;
}

/* Now that its callee is known, gives the open call its line, and returns the stack to put the callee on. If frames of
   dynamic dispatch lie between the two, this stack stays as it is, and only later samples get the new line. */
static lc_stack_id close_call(lc_address_space *space, lc_frame_id callee) {
    lc_profile *profile = space->symbols->profile;
    lc_open_call call = space->open_call;
    const lc_function *function = lc_frame_function(profile, callee);
    const lc_code_range *range = lc_address_space_range_at(space, call.address);
    if (!range || (call.is_dispatched && !lc_runtime_of_language(function->language))) return call.stack;
    lc_symbolize_call(space->symbols->symbolizer, loaded_binary(space, range), call.address - range->bias,
                      lc_profile_text(profile, function->name));
    space->version++;
    if (call.is_dispatched) return call.stack;
    return push_location(space, call.caller, call.address, lc_address_space_locate(space, call.address), call.is_root);
}

lc_stack_id lc_address_space_push(lc_address_space *space, lc_stack_id caller, uint64_t address, bool is_root) {
    return lc_address_space_push_frames(space, caller, address, lc_frames_of_call(space, address), is_root);
}

lc_stack_id lc_address_space_push_frames(lc_address_space *space, lc_stack_id caller, uint64_t address,
                                         lc_inline_stack location, bool is_root) {
    if (!location.count) return caller;
    lc_open_call *call = &space->open_call;
    bool is_callee = call->address && call->stack == caller && !is_root;
    if (is_callee && lc_is_call_machinery(space->symbols->profile, location.frames[0])) {
        call->is_dispatched = true;
        return call->stack = push_location(space, caller, address, location, false);
    }
    if (is_callee) caller = close_call(space, location.frames[0]);
    lc_stack_id stack = push_location(space, caller, address, location, is_root);
    *call = (lc_open_call){location.needs_callee ? address : 0, caller, stack, .is_root = is_root};
    return stack;
}

void lc_address_space_free(lc_address_space *space) {
    for (size_t i = 0; i < space->ranges.count; i++) free(space->ranges.items[i].bytes);
    LC_ARRAY_FREE(space->ranges);
    lc_moved_lines_free(&space->moved_lines);
    lc_map_free(&space->place_rows);
    LC_ARRAY_FREE(space->places);
    lc_forget_runtime_calls(space);
    lc_map_free(&space->moved_calls);
    lc_map_free(&space->code_checks);
    lc_map_free(&space->load_lines.rows);
    LC_ARRAY_FREE(space->load_lines.answers);
    lc_arena_free(&space->load_lines.arena);
    lc_forget_tail_calls(space);
    if (space->generated) lc_jit_symbols_close(space->generated);
    lc_process_runtimes_close(&space->runtimes);
}
