#include "record/build/stacks/charged_instruction.h"

#include <string.h>

#include "os/process_memory.h"
#include "record/build/stacks/load_lines.h"

/* What is kept for each function: a count of its samples, above one flag. */
enum { IS_MODIFIED = 1, ONE_SAMPLE = 2 };
enum { SAMPLES_OF_HOT_CODE = 8, MOST_SAMPLES_BETWEEN_CHECKS = 128 };

/* A process that has ended, or may not be read, is taken to have run the code of its files. */
static bool differs_from_file(pid_t pid, lc_function_code code) {
    uint8_t *running = lc_alloc(code.graph->size, 1);
    bool differs = lc_read_memory(pid, code.start, running, code.graph->size) &&
                   memcmp(running, code.graph->bytes, code.graph->size) != 0;
    free(running);
    return differs;
}

/* Decoding a function is slow, and changes no row of a report if the code has no lines, so such code must be hot first.
   A program may rewrite its code at any time. It is compared again and again, though less often as samples come. */
static bool may_decode(lc_address_space *space, lc_function_code code, uint64_t leaf) {
    uint32_t *state = lc_map_at(&space->code_checks, code.start), earlier = *state / ONE_SAMPLE;
    *state += ONE_SAMPLE;
    if (earlier < SAMPLES_OF_HOT_CODE && !lc_address_space_has_line(space, leaf)) return false;
    const lc_code_range *range = lc_address_space_range_at(space, leaf);
    /* A JIT's copy of its code lacks the addresses that it filled in afterwards, so it cannot be compared. */
    if (!space->pid || !range || lc_binary_is_jit(range->binary)) return true;
    if (!(earlier & (earlier - 1)) || earlier % MOST_SAMPLES_BETWEEN_CHECKS == 0)
        *state = (*state & ~IS_MODIFIED) | (differs_from_file(space->pid, code) ? IS_MODIFIED : 0);
    return !(*state & IS_MODIFIED);
}

/* The address of the call in the frame `caller`, if it deserves the blame; or 0. */
static uint64_t call_to_blame(lc_address_space *space, uint64_t caller, lc_call_blame blame) {
    if (blame == LC_BLAME_NO_CALL || !caller) return 0;
    lc_function_code code = lc_address_space_code_at(space, caller);
    lc_machine_instruction call;
    uint32_t offset = code.graph ? lc_call_ending_at(code.graph, caller - code.start, &call) : LC_NO_OFFSET;
    if (offset == LC_NO_OFFSET || (blame == LC_BLAME_COMPUTED_CALL && call.target_kind != LC_TARGET_COMPUTED)) return 0;
    return code.start + offset;
}

lc_charged_instruction lc_find_charged_instruction(lc_address_space *space, const lc_wire_sample *sample, uint64_t leaf,
                                                   uint64_t caller) {
    lc_function_code code = lc_address_space_code_at(space, leaf);
    bool is_decoded = code.graph && may_decode(space, code, leaf);
    lc_stall stall = {0};
    if (is_decoded) {
        lc_interruption at = {leaf - code.start, sample->leaf_flags, sample->head.flags & LC_SAMPLE_IN_KERNEL};
        stall = lc_undo_skid(code.graph, at);
        uint64_t call = call_to_blame(space, caller, stall.call);
        if (call) return (lc_charged_instruction){.location = lc_address_space_location_of(space, call)};
        leaf = code.start + stall.offset;
    }
    lc_charged_instruction charged = {.address = leaf, .location = lc_address_space_location_of(space, leaf)};
    if (is_decoded) {
        charged.frames = lc_frames_of_load(space, code, leaf, charged.location);
        charged.code = code;
        charged.stall = stall;
    }
    if (!charged.frames.count) charged.frames = lc_address_space_locate(space, leaf);
    return charged;
}
