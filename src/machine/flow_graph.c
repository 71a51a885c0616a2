#include "machine/flow_graph.h"

#include <string.h>

#include "machine/loops.h"

enum { STARTS_INSTRUCTION = 1, FALLEN_INTO = 2, JUMPED_TO = 4, PADDING = 8 };
enum { LONGEST_INSTRUCTION = 15 };

static void add_jump(lc_flow_graph *graph, uint32_t from, const lc_machine_instruction *jump) {
    int64_t to = from + jump->distance;
    if (jump->target_kind == LC_TARGET_COMPUTED) {
        LC_PUSH(graph->computed_jumps, from);
    } else if (jump->target_kind == LC_TARGET_SLOT || to < 0 || to >= graph->size) {
        LC_PUSH(graph->exits, from);
    } else {
        LC_PUSH(graph->jumps, (lc_jump){from, (uint32_t)to});
        graph->marks[to] |= JUMPED_TO;
    }
}

static int compare_jumps(const void *a, const void *b) {
    const lc_jump *x = a, *y = b;
    uint64_t first = lc_pair(x->to, x->from), second = lc_pair(y->to, y->from);
    return (first > second) - (first < second);
}

/* The padding after a jump or a return never runs, so nothing runs on from it. */
static void cut_off_padding(lc_flow_graph *graph) {
    bool runs_on = true;
    for (uint32_t offset = 0; offset < graph->size; offset++) {
        uint8_t *mark = &graph->marks[offset];
        if (!(*mark & STARTS_INSTRUCTION)) continue;
        if (!runs_on) *mark &= ~FALLEN_INTO;
        runs_on = !(*mark & PADDING) || *mark & (FALLEN_INTO | JUMPED_TO) || !offset;
    }
}

lc_flow_graph *lc_flow_graph_new(const void *bytes, size_t size) {
    if (!size || size > LC_LARGEST_FUNCTION) return NULL;
    lc_flow_graph *graph = lc_alloc(1, sizeof *graph);
    graph->bytes = memcpy(lc_alloc(size, 1), bytes, size);
    graph->size = (uint32_t)size;
    return graph;
}

void lc_flow_graph_build(lc_flow_graph *graph) {
    if (graph->marks) return;
    uint32_t size = graph->size;
    graph->marks = lc_alloc(size, 1);
    lc_machine_instruction each;
    bool runs_on = false;
    for (uint32_t at = 0; at < size && lc_decode_flow(graph->bytes + at, size - at, &each); at += each.length) {
        graph->marks[at] |= STARTS_INSTRUCTION | (runs_on ? FALLEN_INTO : 0) | (each.is_padding ? PADDING : 0);
        graph->has_frame_pointer |= each.sets_frame_pointer;
        runs_on = each.flow != LC_FLOW_JUMP && each.flow != LC_FLOW_STOP;
        if (each.flow == LC_FLOW_JUMP || each.flow == LC_FLOW_BRANCH) add_jump(graph, at, &each);
    }
    if (graph->jumps.count) qsort(graph->jumps.items, graph->jumps.count, sizeof(lc_jump), compare_jumps);
    cut_off_padding(graph);
}

void lc_flow_graph_free(lc_flow_graph *graph) {
    if (!graph) return;
    free(graph->bytes);
    free(graph->marks);
    LC_ARRAY_FREE(graph->jumps);
    LC_ARRAY_FREE(graph->exits);
    LC_ARRAY_FREE(graph->computed_jumps);
    lc_loop_forest_free(graph->loops);
    lc_map_free(&graph->landed);
    lc_map_free(&graph->moved);
    lc_map_free(&graph->shadows);
    lc_map_free(&graph->late_loads);
    free(graph);
}

bool lc_instruction_at(const lc_flow_graph *graph, uint64_t offset, lc_machine_instruction *instruction) {
    if (offset >= graph->size || !(graph->marks[offset] & STARTS_INSTRUCTION) ||
        !lc_decode_instruction(graph->bytes + offset, graph->size - offset, instruction))
        return false;
    instruction->uses_fixed_memory |= instruction->may_use_frame && graph->has_frame_pointer;
    return true;
}

static uint32_t start_at_or_before(const lc_flow_graph *graph, uint32_t offset) {
    for (uint32_t back = 0; back < LONGEST_INSTRUCTION && back <= offset; back++)
        if (graph->marks[offset - back] & STARTS_INSTRUCTION) return offset - back;
    return LC_NO_OFFSET;
}

uint32_t lc_call_ending_at(const lc_flow_graph *graph, uint64_t offset, lc_machine_instruction *call) {
    if (offset >= graph->size || !lc_decode_last_call(graph->bytes, offset + 1, call)) return LC_NO_OFFSET;
    return (uint32_t)offset + 1 - call->length;
}

uint32_t lc_falls_from(const lc_flow_graph *graph, uint32_t offset) {
    return graph->marks[offset] & FALLEN_INTO ? start_at_or_before(graph, offset - 1) : LC_NO_OFFSET;
}

const lc_jump *lc_jumps_to(const lc_flow_graph *graph, uint32_t offset, size_t *count) {
    *count = 0;
    if (!(graph->marks[offset] & JUMPED_TO)) return NULL;
    const lc_jump *jumps = graph->jumps.items;
    size_t low = 0;
    for (size_t high = graph->jumps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (jumps[middle].to < offset)
            low = middle + 1;
        else
            high = middle;
    }
    while (low + *count < graph->jumps.count && jumps[low + *count].to == offset) ++*count;
    return jumps + low;
}

bool lc_has_pause(const lc_flow_graph *graph) {
    lc_machine_instruction each;
    for (uint32_t at = 0; at < graph->size && lc_decode_flow(graph->bytes + at, graph->size - at, &each);
         at += each.length)
        if (each.is_pause) return true;
    return false;
}
