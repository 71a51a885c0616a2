#include "record/charged_instruction.h"

#include <string.h>

#include "machine/skid.h"
#include "os/process_memory.h"

enum { IS_MODIFIED = 1, ONE_SAMPLE = 2, MOST_SAMPLES_BETWEEN_CHECKS = 128 };

/* A process that has ended, or may not be read, is taken to have run the code of its files. */
static bool differs_from_file(pid_t pid, lc_function_code code) {
    uint8_t *running = lc_alloc(code.graph->size, 1);
    bool differs = lc_read_memory(pid, code.start, running, code.graph->size) &&
                   memcmp(running, code.graph->bytes, code.graph->size) != 0;
    free(running);
    return differs;
}

/* Whether the program has rewritten the function. It is looked at again and again, though less often as samples come.
 */
static bool is_modified(lc_address_space *space, lc_function_code code) {
    uint32_t *state = lc_map_at(&space->code_checks, code.start), samples = *state / ONE_SAMPLE;
    if (!(samples & (samples - 1)) || samples % MOST_SAMPLES_BETWEEN_CHECKS == 0)
        *state = samples * ONE_SAMPLE + (differs_from_file(space->pid, code) ? IS_MODIFIED : 0);
    *state += ONE_SAMPLE;
    return *state & IS_MODIFIED;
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
    const lc_code_range *range = lc_address_space_range_at(space, leaf);
    /* A JIT's copy of its code lacks the addresses that it filled in afterwards, so it cannot be compared. */
    bool is_from_file = space->pid && range && !lc_binary_is_jit(range->binary);
    if (code.graph && !(is_from_file && is_modified(space, code))) {
        lc_interruption at = {leaf - code.start, sample->leaf_flags, sample->head.flags & LC_SAMPLE_IN_KERNEL};
        lc_stall stall = lc_undo_skid(code.graph, at);
        uint64_t call = call_to_blame(space, caller, stall.call);
        if (call) return (lc_charged_instruction){0, lc_address_space_location_of(space, call)};
        leaf = code.start + stall.offset;
    }
    return (lc_charged_instruction){leaf, lc_address_space_location_of(space, leaf)};
}
