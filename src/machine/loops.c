#include "machine/loops.h"

#define NO_NODE UINT32_MAX

/* There is a node for each block, and one more through which every `switch` leads to every block that has no other
   way in. */
typedef struct {
    lc_offsets successors, predecessors;
    uint32_t order; /* in which a depth-first search finished with it, from 1; or 0 if it cannot be reached */
    uint32_t dominator;
    lc_loop_number loop;
} node;

const lc_basic_block *lc_block_at(const lc_loop_forest *forest, uint64_t offset) {
    if (offset >= forest->end) return NULL;
    size_t low = 0;
    for (size_t high = forest->blocks.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (forest->blocks.items[middle].start <= offset)
            low = middle;
        else
            high = middle;
    }
    return &forest->blocks.items[low];
}

lc_loop_number lc_loop_at(const lc_loop_forest *forest, uint64_t offset) {
    const lc_basic_block *block = lc_block_at(forest, offset);
    return block ? block->loop : 0;
}

bool lc_loop_holds(const lc_loop_forest *forest, lc_loop_number loop, uint64_t offset) {
    lc_loop_number inner = lc_loop_at(forest, offset);
    while (inner && inner < loop) inner = forest->loops.items[inner].parent;
    return loop && inner == loop;
}

static void find_blocks(const lc_flow_graph *graph, lc_loop_forest *forest) {
    lc_machine_instruction each;
    bool has_ended = true;
    uint32_t at = 0;
    for (; at < graph->size && lc_decode_flow(graph->bytes + at, graph->size - at, &each); at += each.length) {
        size_t jumps;
        lc_jumps_to(graph, at, &jumps);
        if (has_ended || jumps) LC_PUSH(forest->blocks, (lc_basic_block){.start = at});
        lc_basic_block *block = &LC_LAST(forest->blocks);
        bool may_jump = each.flow == LC_FLOW_JUMP || each.flow == LC_FLOW_BRANCH;
        block->last = at;
        block->next[0] = each.flow == LC_FLOW_JUMP || each.flow == LC_FLOW_STOP ? LC_NO_OFFSET : at + each.length;
        block->next[1] = may_jump && each.target_kind == LC_TARGET_DIRECT ? at + (uint32_t)each.distance : LC_NO_OFFSET;
        block->has_call |= each.flow == LC_FLOW_CALL;
        block->ends_in_switch = may_jump && each.target_kind == LC_TARGET_COMPUTED;
        has_ended = may_jump || each.flow == LC_FLOW_STOP;
    }
    forest->end = at;
}

static void link(node *nodes, uint32_t from, uint32_t to) {
    LC_PUSH(nodes[from].successors, to);
    LC_PUSH(nodes[to].predecessors, from);
}

static void link_blocks(const lc_flow_graph *graph, const lc_loop_forest *forest, node *nodes) {
    uint32_t switches = (uint32_t)forest->blocks.count;
    for (uint32_t i = 0; i < switches; i++) {
        const lc_basic_block *block = &forest->blocks.items[i];
        if (block->ends_in_switch) link(nodes, i, switches);
        for (size_t way = 0; way < LC_COUNT_OF(block->next); way++) {
            const lc_basic_block *next = lc_block_at(forest, block->next[way]);
            /* Padding that never runs leads nowhere. */
            if (next && (way || lc_falls_from(graph, next->start) != LC_NO_OFFSET))
                link(nodes, i, (uint32_t)(next - forest->blocks.items));
        }
    }
    for (uint32_t i = 1; i < switches; i++)
        if (!nodes[i].predecessors.count) link(nodes, switches, i);
}

/* The nodes that can be reached, each after all that it leads to, back edges aside. */
static lc_offsets postorder(node *nodes, size_t count) {
    lc_offsets order = {0}, path = {0};
    uint32_t *tried = lc_alloc(count, sizeof *tried); /* one more than the successors that have been */
    LC_PUSH(path, 0);
    tried[0] = 1;
    while (path.count) {
        uint32_t at = LC_LAST(path);
        if (tried[at] > nodes[at].successors.count) {
            path.count--;
            LC_PUSH(order, at);
            nodes[at].order = (uint32_t)order.count;
            continue;
        }
        uint32_t next = nodes[at].successors.items[tried[at]++ - 1];
        if (tried[next]) continue;
        tried[next] = 1;
        LC_PUSH(path, next);
    }
    free(tried);
    LC_ARRAY_FREE(path);
    return order;
}

static uint32_t common_dominator(const node *nodes, uint32_t a, uint32_t b) {
    while (a != b)
        if (nodes[a].order < nodes[b].order)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy. */
static void find_dominators(node *nodes, const lc_offsets *order) {
    nodes[0].dominator = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order->count; i > 1; i--) { /* the last is the entry */
            node *each = &nodes[order->items[i - 2]];
            uint32_t found = NO_NODE;
            for (size_t p = 0; p < each->predecessors.count; p++) {
                uint32_t from = each->predecessors.items[p];
                if (nodes[from].dominator == NO_NODE) continue;
                found = found == NO_NODE ? from : common_dominator(nodes, found, from);
            }
            changed |= found != each->dominator;
            each->dominator = found;
        }
    }
}

static bool dominates(const node *nodes, uint32_t header, uint32_t at) {
    if (!nodes[at].order) return false;
    while (nodes[at].order < nodes[header].order) at = nodes[at].dominator;
    return at == header;
}

/* Walks back from the edges that lead to `header` from below it. Inner loops have been found already, and are adopted.
 */
static void find_loop(lc_loop_forest *forest, node *nodes, uint32_t header) {
    lc_offsets pending = {0};
    const lc_offsets *entries = &nodes[header].predecessors;
    for (size_t i = 0; i < entries->count; i++)
        if (dominates(nodes, header, entries->items[i])) LC_PUSH(pending, entries->items[i]);
    if (!pending.count) return;
    lc_loop_number loop = nodes[header].loop = (lc_loop_number)forest->loops.count;
    LC_PUSH(forest->loops, (lc_machine_loop){.header = forest->blocks.items[header].start, .is_innermost = true});
    while (pending.count) {
        uint32_t at = pending.items[--pending.count];
        lc_loop_number outermost = nodes[at].loop;
        while (outermost && forest->loops.items[outermost].parent) outermost = forest->loops.items[outermost].parent;
        if (outermost == loop || !nodes[at].order) continue;
        if (outermost) {
            forest->loops.items[outermost].parent = loop;
            forest->loops.items[loop].is_innermost = false;
            at = (uint32_t)(lc_block_at(forest, forest->loops.items[outermost].header) - forest->blocks.items);
        } else {
            nodes[at].loop = loop;
        }
        for (size_t i = 0; i < nodes[at].predecessors.count; i++) LC_PUSH(pending, nodes[at].predecessors.items[i]);
    }
    LC_ARRAY_FREE(pending);
}

const lc_loop_forest *lc_find_loops(lc_flow_graph *graph) {
    if (graph->loops) return graph->loops;
    lc_flow_graph_build(graph);
    lc_loop_forest *forest = graph->loops = lc_alloc(1, sizeof *forest);
    LC_PUSH(forest->loops, (lc_machine_loop){0});
    find_blocks(graph, forest);
    if (!forest->blocks.count) return forest;
    size_t count = forest->blocks.count + 1;
    node *nodes = lc_alloc(count, sizeof *nodes);
    for (size_t i = 0; i < count; i++) nodes[i].dominator = NO_NODE;
    link_blocks(graph, forest, nodes);
    lc_offsets order = postorder(nodes, count);
    find_dominators(nodes, &order);
    for (size_t i = 0; i < order.count; i++)
        if (order.items[i] < forest->blocks.count) find_loop(forest, nodes, order.items[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (i < forest->blocks.count && nodes[i].loop) {
            forest->blocks.items[i].loop = nodes[i].loop;
            LC_PUSH(forest->loops.items[nodes[i].loop].blocks, i);
        }
        LC_ARRAY_FREE(nodes[i].successors);
        LC_ARRAY_FREE(nodes[i].predecessors);
    }
    LC_ARRAY_FREE(order);
    free(nodes);
    return forest;
}

bool lc_is_back_edge(lc_flow_graph *graph, uint32_t from, uint32_t to) {
    const lc_loop_forest *forest = lc_find_loops(graph);
    lc_loop_number loop = lc_loop_at(forest, to);
    return loop && forest->loops.items[loop].header == to && lc_loop_holds(forest, loop, from);
}

void lc_loop_forest_free(lc_loop_forest *forest) {
    if (!forest) return;
    for (size_t i = 0; i < forest->loops.count; i++) LC_ARRAY_FREE(forest->loops.items[i].blocks);
    LC_ARRAY_FREE(forest->loops);
    LC_ARRAY_FREE(forest->blocks);
    free(forest);
}
