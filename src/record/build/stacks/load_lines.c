#include "record/build/stacks/load_lines.h"

#include <string.h>

#include "machine/loads.h"
#include "record/build/stacks/load_syntax.h"

/* The frames of an instruction, without the library code that is inlined there. Empty if none has source. */
static lc_inline_stack own_frames(lc_address_space *space, uint64_t address) {
    const lc_profile *profile = space->symbols->profile;
    lc_inline_stack location = lc_address_space_locate(space, address);
    while (location.count &&
           !lc_profile_find_source(profile, profile->frames.items[location.frames[location.count - 1]].file)) {
        location.count--;
        location.is_guessed = false;
    }
    return location;
}

static lc_frame innermost(const lc_address_space *space, lc_inline_stack location) {
    return location.count ? space->symbols->profile->frames.items[location.frames[location.count - 1]] : (lc_frame){0};
}

static lc_source_line source_line_of(lc_symbol_context *symbols, lc_frame frame) {
    const lc_function *function = &symbols->profile->functions.items[frame.function];
    return (lc_source_line){lc_stripped_source_of(&symbols->stripped_sources, symbols->profile, frame).text,
                            function->language, frame.line, function->line};
}

/* The frames of the first instruction that uses the loaded value and has a line. */
static lc_inline_stack frames_of_use(lc_address_space *space, lc_function_code code, const lc_load *load) {
    for (uint32_t i = 0; i < load->use_count; i++) {
        lc_inline_stack use = own_frames(space, code.start + load->uses[i]);
        if (use.count && !use.is_guessed) return use;
    }
    return (lc_inline_stack){0};
}

/* After a hot reload, the compiler's numbers are not those of the text. */
static bool has_moved_lines(const lc_address_space *space, lc_string file) {
    for (size_t i = 0; i < space->moved_lines.definitions.count; i++)
        if (space->moved_lines.definitions.items[i].file == file) return true;
    return false;
}

/* An addition that reads the next element of an array is waiting for its own last result, and keeps its line.
   Outside a loop, one that also computes must have been seen to miss the cache. Only C spells out each read: elsewhere
   a plain name may be a member, a reference or a captured variable, so the load must also have an index. */
static bool may_belong_elsewhere(const lc_load *load, bool is_late, lc_language language) {
    if (load->pattern == LC_ADDRESS_UNKNOWN)
        return language == LC_LANGUAGE_C ? load->is_quick || is_late : load->is_indexed && is_late;
    return load->pattern != LC_ADDRESS_REGULAR;
}

static lc_inline_stack with_line(lc_address_space *space, lc_inline_stack location, uint32_t line) {
    lc_frame frame = innermost(space, location);
    frame.line = line;
    lc_frame_id *frames = lc_arena_alloc(&space->load_lines.arena, location.count, sizeof *frames);
    memcpy(frames, location.frames, location.count * sizeof *frames);
    frames[location.count - 1] = lc_profile_add_frame(space->symbols->profile, frame);
    return (lc_inline_stack){.frames = frames, .count = location.count};
}

static lc_inline_stack find_frames(lc_address_space *space, lc_function_code code, uint64_t address, bool is_late) {
    lc_inline_stack location = own_frames(space, address);
    if (!location.count) return location;
    lc_load load = lc_examine_load(code.graph, (uint32_t)(address - code.start));
    if (!load.is_load) return (lc_inline_stack){0};
    bool had_no_line = location.is_guessed;
    if (had_no_line) location = frames_of_use(space, code, &load);
    lc_frame frame = innermost(space, location);
    if (!frame.line || has_moved_lines(space, frame.file)) return (lc_inline_stack){0};
    lc_inline_stack addressing = {0};
    if (load.address_source != LC_NO_OFFSET) addressing = own_frames(space, code.start + load.address_source);
    lc_frame source = innermost(space, addressing);
    bool is_beside = !addressing.is_guessed && source.function == frame.function && source.file == frame.file;

    lc_source_line at = source_line_of(space->symbols, frame);
    uint32_t line = had_no_line && load.pattern == LC_ADDRESS_CHASED ? lc_line_that_follows_link(at) : 0;
    if (!line && (had_no_line || may_belong_elsewhere(&load, is_late, at.language)))
        line = lc_line_that_loads_operand(at, is_beside ? source.line : 0);
    if (!line && had_no_line) line = frame.line;
    return line ? with_line(space, location, line) : (lc_inline_stack){0};
}

lc_inline_stack lc_frames_of_load(lc_address_space *space, lc_function_code code, uint64_t address,
                                  lc_location_id location) {
    if (!location) return (lc_inline_stack){0};
    bool is_late = lc_map_get(&code.graph->late_loads, address - code.start);
    uint64_t key = lc_pair(is_late, location);
    uint32_t row = lc_map_get(&space->load_lines.rows, key);
    if (!row) {
        lc_inline_stack found = find_frames(space, code, address, is_late);
        LC_PUSH(space->load_lines.answers, found);
        row = *lc_map_at(&space->load_lines.rows, key) = (uint32_t)space->load_lines.answers.count;
    }
    return space->load_lines.answers.items[row - 1];
}
