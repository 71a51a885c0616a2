#include "machine/stalls/evidence.h"

lc_function_evidence lc_function_evidence_new(lc_flow_graph *graph) {
    lc_function_evidence function = {.graph = graph, .forest = lc_find_loops(graph)};
    function.loop_count = function.forest->loops.count;
    function.loops = lc_alloc(function.loop_count, sizeof *function.loops);
    return function;
}

void lc_function_evidence_free(lc_function_evidence *function) {
    for (size_t i = 0; i < function->loop_count; i++) {
        LC_ARRAY_FREE(function->loops[i].accesses);
        free(function->loops[i].body);
    }
    free(function->loops);
    for (size_t i = 0; i < function->instructions.count; i++) {
        LC_ARRAY_FREE(function->instructions.items[i]->addresses.addresses);
        free(function->instructions.items[i]);
    }
    LC_ARRAY_FREE(function->instructions);
    lc_map_free(&function->by_offset);
    lc_instruction_cache_free(&function->cache);
}

lc_instruction_evidence *lc_evidence_at(lc_function_evidence *function, uint32_t offset) {
    uint32_t *entry = lc_map_at(&function->by_offset, offset);
    if (!*entry) {
        lc_instruction_evidence *added = lc_alloc(1, sizeof *added);
        added->offset = offset;
        added->loop = lc_loop_at(function->forest, offset);
        LC_PUSH(function->instructions, added);
        *entry = (uint32_t)function->instructions.count;
    }
    return function->instructions.items[*entry - 1];
}

const lc_loop_body *lc_body_of(lc_function_evidence *function, lc_loop_number loop) {
    lc_loop_evidence *of = &function->loops[loop];
    if (!of->body) {
        of->body = lc_alloc(1, sizeof *of->body);
        *of->body = lc_examine_loop(function->graph, function->forest, loop);
    }
    return of->body;
}

lc_access_kind lc_access_of(const lc_instruction_evidence *instruction) {
    uint32_t all = 0;
    for (lc_access_kind kind = 0; kind < LC_ACCESS_KINDS; kind++) all += instruction->access_votes[kind];
    for (lc_access_kind kind = 0; kind < LC_ACCESS_KINDS; kind++)
        if (2 * instruction->access_votes[kind] > all) return kind;
    return lc_jumps_about(&instruction->moves) ? LC_ACCESS_SCATTERED : LC_ACCESS_UNKNOWN;
}
