#include "record/build/stalls/listing.h"

#include <string.h>

#include "record/build/stacks/call_targets.h"

/* In bytes of code. */
enum { SMALL_FUNCTION = 1536, LOOP_FOR_ONE_SHARE = 1024, LARGEST_LOOP = 12288, AROUND = 48 };
/* An instruction takes about 16 bytes of the file. Each time that so many more have been listed, code must be twice as
   hot to follow them. */
enum { INSTRUCTIONS_FOR_A_DOUBLING = 1200, MOST_DOUBLINGS = 5, MOST_INSTRUCTIONS = 9000 };
/* Of the samples so far, and at least. Code that is not diagnosed is a library's, and matters less. */
enum { ONE_IN = 1000, FEWEST_SAMPLES = 2, LIBRARY_FACTOR = 10 };

static void add_instruction(lc_address_space *space, const lc_flow_graph *graph, uint64_t start, uint32_t offset,
                            const lc_machine_instruction *it) {
    lc_profile *profile = space->symbols->profile;
    const lc_code_range *range = lc_address_space_range_at(space, start + offset);
    char text[LC_LONGEST_ASSEMBLY];
    if (!range || !lc_format_instruction(graph->bytes + offset, graph->size - offset, start + offset - range->bias,
                                         lc_binary_is_jit(range->binary), text))
        return;
    bool has_target = it->flow != LC_FLOW_NEXT && it->flow != LC_FLOW_STOP;
    bool jumps_within = has_target && it->flow != LC_FLOW_CALL && it->target_kind == LC_TARGET_DIRECT &&
                        offset + (uint64_t)it->distance < graph->size;
    const char *target = has_target && !jumps_within ? lc_name_of_target(space, it, start + offset) : NULL;
    char *named = target ? lc_format("%.*s %s", (int)strcspn(text, " "), text, target) : NULL;
    lc_instruction row = {lc_address_space_location_of(space, start + offset), 0, it->length,
                          jumps_within ? (int32_t)it->distance : 0};
    row.text = lc_profile_intern(profile, named ? named : text);
    free(named);
    LC_PUSH(profile->instructions, row);
}

static void list(lc_address_space *space, lc_hot_function *function, uint64_t start, uint32_t from, uint32_t to) {
    const lc_flow_graph *graph = function->evidence.graph;
    for (uint32_t at = from; at <= to && at < graph->size; at++) {
        lc_machine_instruction each;
        if (lc_map_get(&function->listed, at) || !lc_instruction_at(graph, at, &each)) continue;
        *lc_map_at(&function->listed, at) = true;
        add_instruction(space, graph, start, at, &each);
    }
}

static uint32_t size_of_loop(const lc_loop_forest *forest, const lc_machine_loop *loop) {
    uint32_t size = 0;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const lc_basic_block *block = &forest->blocks.items[loop->blocks.items[i]];
        size += block->last - block->start + 1;
    }
    return size;
}

void lc_list_if_hot(lc_hot_code *hot, lc_address_space *space, const lc_hot_spot *spot, uint64_t start) {
    lc_hot_function *function = spot->function;
    size_t listed = hot->profile->instructions.count;
    uint64_t needed = (FEWEST_SAMPLES + hot->samples / ONE_IN) * (function->is_diagnosed ? 1 : LIBRARY_FACTOR)
                      << LC_MIN(listed / INSTRUCTIONS_FOR_A_DOUBLING, (size_t)MOST_DOUBLINGS);
    if (function->samples < needed || listed >= MOST_INSTRUCTIONS || lc_map_get(&function->listed, spot->offset))
        return;
    if (function->evidence.graph->size <= SMALL_FUNCTION) {
        list(space, function, start, 0, SMALL_FUNCTION);
        return;
    }
    const lc_loop_forest *forest = function->evidence.forest;
    lc_loop_number number = function->loops ? lc_loop_at(forest, spot->offset) : 0;
    const lc_machine_loop *loop = number ? &forest->loops.items[number] : NULL;
    uint32_t size = loop ? size_of_loop(forest, loop) : 0;
    /* A longer loop must be hotter. */
    if (loop && size <= LARGEST_LOOP &&
        function->evidence.loops[number].samples >= needed * (1 + size / LOOP_FOR_ONE_SHARE)) {
        for (size_t i = 0; i < loop->blocks.count; i++) {
            const lc_basic_block *block = &forest->blocks.items[loop->blocks.items[i]];
            list(space, function, start, block->start, block->last);
        }
    } else if (spot->samples >= needed) {
        list(space, function, start, spot->offset - LC_MIN(spot->offset, (uint32_t)AROUND), spot->offset + AROUND);
    }
}
