#include "query/calls/edges.h"

#include <string.h>

#include "base/map.h"
#include "query/groups/group.h"

typedef struct {
    uint32_t next_edge;     /* that the search has yet to follow, plus 1 */
    uint32_t order, lowest; /* of Tarjan's search */
    uint32_t cycle;         /* the vertex that stands for its strongly connected component */
    double total, cycle_total;
} vertex;

/* A vertex is a group of frames. Vertex 0 is unused. */
typedef struct {
    const lc_call_costs *costs;
    uint32_t *of_frame;
    vertex *vertices;
    uint32_t count;
} graph;

/* Callgrind names the inner levels of a recursion `fib'2`, as if they were another function with the same lines. */
static uint64_t recursion_key(const lc_profile *profile, lc_frame_id id) {
    const lc_function *function = lc_frame_function(profile, id);
    const char *name = lc_profile_text(profile, function->name), *level = strrchr(name, '\'');
    bool is_inner = level && level > name && level[1] >= '0' && level[1] <= '9';
    lc_string outer = is_inner ? lc_strings_find(&profile->strings, name, (size_t)(level - name)) : 0;
    return lc_pair(outer ? outer : function->name, function->file ? function->file : function->module);
}

static graph graph_by(const lc_call_costs *costs, lc_grouping by, bool joins_levels) {
    const lc_profile *profile = costs->profile;
    graph calls = {costs, lc_alloc(profile->frames.count, sizeof *calls.of_frame), .count = 1};
    lc_map numbers = {0};
    for (lc_frame_id id = 0; id < profile->frames.count; id++) {
        uint32_t *number =
            lc_map_at(&numbers, joins_levels ? recursion_key(profile, id) : lc_frame_key(profile, id, by));
        if (!*number) *number = calls.count++;
        calls.of_frame[id] = *number;
    }
    lc_map_free(&numbers);
    calls.vertices = lc_alloc(calls.count, sizeof *calls.vertices);
    return calls;
}

static void free_graph(graph *calls) {
    free(calls->of_frame);
    free(calls->vertices);
}

static vertex *vertex_of(const graph *calls, lc_frame_id frame) {
    return &calls->vertices[calls->of_frame[frame]];
}

typedef struct {
    uint32_t *next_edges; /* by edge: the next with the same caller, plus 1 */
    LC_ARRAY(uint32_t) path, waiting;
    uint32_t visits;
} search;

static void enter(const graph *calls, search *walk, uint32_t id) {
    calls->vertices[id].order = calls->vertices[id].lowest = ++walk->visits;
    LC_PUSH(walk->path, id);
    LC_PUSH(walk->waiting, id);
}

static void advance(const graph *calls, search *walk) {
    uint32_t id = LC_LAST(walk->path);
    vertex *here = &calls->vertices[id];
    if (!here->next_edge) {
        walk->path.count--;
        while (here->lowest == here->order && !here->cycle)
            calls->vertices[walk->waiting.items[--walk->waiting.count]].cycle = id;
        return;
    }
    uint32_t target = calls->of_frame[calls->costs->edges[here->next_edge - 1].callee];
    const vertex *there = &calls->vertices[target];
    if (!there->order) {
        enter(calls, walk, target);
        return;
    }
    if (!there->cycle) here->lowest = LC_MIN(here->lowest, there->lowest);
    here->next_edge = walk->next_edges[here->next_edge - 1];
}

static void find_cycles(const graph *calls) {
    const lc_call_costs *costs = calls->costs;
    search walk = {.next_edges = lc_alloc(costs->edge_count, sizeof *walk.next_edges)};
    for (uint32_t i = 0; i < costs->edge_count; i++) {
        vertex *caller = vertex_of(calls, costs->edges[i].caller);
        walk.next_edges[i] = caller->next_edge;
        caller->next_edge = i + 1;
    }
    for (uint32_t id = 1; id < calls->count; id++) {
        if (!calls->vertices[id].order) enter(calls, &walk, id);
        while (walk.path.count) advance(calls, &walk);
    }
    free(walk.next_edges);
    LC_ARRAY_FREE(walk.path);
    LC_ARRAY_FREE(walk.waiting);
}

static graph with_totals(graph calls) {
    const lc_call_costs *costs = calls.costs;
    find_cycles(&calls);
    for (lc_frame_id id = 1; id < costs->profile->frames.count; id++) {
        vertex *owner = vertex_of(&calls, id);
        owner->total += costs->own[id];
        calls.vertices[owner->cycle].cycle_total += costs->own[id];
    }
    for (size_t i = 0; i < costs->edge_count; i++) {
        const lc_edge *edge = &costs->edges[i];
        vertex *caller = vertex_of(&calls, edge->caller), *callee = vertex_of(&calls, edge->callee);
        if (caller != callee) caller->total += (double)edge->cost;
        if (caller->cycle != callee->cycle) calls.vertices[caller->cycle].cycle_total += (double)edge->cost;
    }
    for (vertex *each = calls.vertices + 1; each < calls.vertices + calls.count; each++)
        each->total = LC_MIN(each->total, calls.vertices[each->cycle].cycle_total);
    return calls;
}

static double *own_and_calls(const lc_call_costs *costs) {
    size_t count = costs->profile->frames.count;
    double *sums = memcpy(lc_alloc(count, sizeof *sums), costs->own, count * sizeof *sums);
    for (size_t i = 0; i < costs->edge_count; i++) sums[costs->edges[i].caller] += (double)costs->edges[i].cost;
    return sums;
}

/* An edge leads to a function and not to its lines, so it is the function that bounds a line that recurses. */
double *lc_totals_of_frames(const lc_call_costs *costs) {
    graph functions = with_totals(graph_by(costs, LC_BY_FUNCTION, true));
    double *totals = own_and_calls(costs);
    for (lc_frame_id id = 1; id < costs->profile->frames.count; id++)
        totals[id] = LC_MIN(totals[id], vertex_of(&functions, id)->total);
    free_graph(&functions);
    return totals;
}

/* The levels of a recursion share their lines, so these are added up before they are bounded. */
static graph totals_by_line(const lc_call_costs *costs) {
    size_t count = costs->profile->frames.count;
    graph functions = with_totals(graph_by(costs, LC_BY_FUNCTION, true));
    graph lines = graph_by(costs, LC_BY_LINE, false);
    double *sums = own_and_calls(costs);
    lc_map firsts = {0}; /* of the frames of one line in one function */
    for (lc_frame_id id = 1; id < count; id++) {
        uint32_t *first = lc_map_at(&firsts, lc_pair(lines.of_frame[id], functions.of_frame[id]));
        if (!*first) *first = id;
        double sum = sums[id];
        sums[id] = 0;
        sums[*first] += sum;
    }
    lc_map_free(&firsts);
    for (lc_frame_id id = 1; id < count; id++)
        if (sums[id] != 0) vertex_of(&lines, id)->total += LC_MIN(sums[id], vertex_of(&functions, id)->total);
    free(sums);
    free_graph(&functions);
    return lines;
}

static bool lacks_callees(const lc_selection *selection) {
    const lc_function *callee = lc_frame_function(selection->profile, selection->edges.items[0].callee);
    return strcmp(lc_profile_text(selection->profile, callee->name), LC_UNKNOWN_CALLEES) == 0;
}

/* The functions of a file may call each other, and then their totals are the same samples. Where no edge says which
   do, a group's total is what it has for sure: its own cost, or the total of its costliest function. */
static graph with_least_totals(graph groups) {
    const lc_call_costs *costs = groups.costs;
    graph functions = with_totals(graph_by(costs, LC_BY_FUNCTION, false));
    size_t count = costs->profile->frames.count;
    for (lc_frame_id id = 1; id < count; id++) vertex_of(&groups, id)->total += costs->own[id];
    for (lc_frame_id id = 1; id < count; id++)
        vertex_of(&groups, id)->total = LC_MAX(vertex_of(&groups, id)->total, vertex_of(&functions, id)->total);
    free_graph(&functions);
    return groups;
}

/* Some writers count a recursive call again in every edge above it. No row costs more than everything. */
static double at_most_all(const lc_selection *selection, double cost) {
    return selection->cost.value > 0 ? LC_MIN(cost, selection->cost.value) : cost;
}

lc_edge_totals lc_totals_by_edges(const lc_selection *selection, lc_grouping by) {
    double *own = lc_alloc(selection->profile->frames.count, sizeof *own);
    for (uint32_t index = 1; index < selection->node_count; index++)
        own[selection->nodes[index].frame] += selection->nodes[index].self.value;
    lc_call_costs costs = {selection->profile, own, selection->edges.items, selection->edges.count};
    graph calls = by == LC_BY_LINE                                   ? totals_by_line(&costs)
                  : by != LC_BY_FUNCTION && lacks_callees(selection) ? with_least_totals(graph_by(&costs, by, false))
                                                                     : with_totals(graph_by(&costs, by, false));
    lc_edge_totals totals = {0};
    for (lc_frame_id id = 1; id < selection->profile->frames.count; id++) {
        vertex *group = vertex_of(&calls, id);
        if (selection->marks[id].role != LC_ROLE_SHOWN || group->total == 0) continue;
        LC_PUSH(totals, (lc_edge_total){id, at_most_all(selection, group->total)});
        group->total = 0;
    }
    free_graph(&calls);
    free(own);
    return totals;
}

static void charge(lc_neighbours *list, lc_map *rows, uint64_t key, lc_frame_id frame, double cost) {
    uint32_t *row = lc_map_at(rows, key);
    if (!*row) *row = (uint32_t)list->count + 1;
    if (*row > list->count) LC_PUSH(*list, (lc_neighbour){.frame = frame});
    lc_cost_add(&list->items[*row - 1].cost, (lc_cost){.value = cost, .samples = 1});
}

static void add_rest(lc_neighbours *list, double cost) {
    if (cost > 0) LC_PUSH(*list, (lc_neighbour){.cost = {cost, 1}});
}

static void limit(const lc_selection *selection, lc_neighbours *list) {
    for (size_t i = 0; i < list->count; i++)
        list->items[i].cost.value = at_most_all(selection, list->items[i].cost.value);
}

/* The largest total that the matches within one function have. */
static double costliest_function(const lc_selection *selection, const bool *matches) {
    graph functions = graph_by(&(lc_call_costs){.profile = selection->profile}, LC_BY_FUNCTION, false);
    for (const lc_node *node = selection->nodes + 1; node < selection->nodes + selection->node_count; node++)
        if (matches[node->frame]) vertex_of(&functions, node->frame)->total += node->self.value;
    for (const lc_edge *edge = selection->edges.items; edge <= &LC_LAST(selection->edges); edge++)
        if (matches[edge->caller]) vertex_of(&functions, edge->caller)->total += (double)edge->cost;
    double most = 0;
    for (uint32_t id = 1; id < functions.count; id++) most = LC_MAX(most, functions.vertices[id].total);
    free_graph(&functions);
    return most;
}

lc_neighbourhood lc_neighbours_by_edges(const lc_selection *selection, const bool *matches) {
    const lc_profile *profile = selection->profile;
    lc_neighbourhood found = {0};
    lc_map caller_rows = {0}, callee_rows = {0};
    double inwards = 0, outwards = 0;
    for (uint32_t index = 1; index < selection->node_count; index++)
        if (matches[selection->nodes[index].frame]) lc_cost_add(&found.total, selection->nodes[index].self);
    for (size_t i = 0; i < selection->edges.count; i++) {
        lc_edge edge = selection->edges.items[i];
        if (matches[edge.caller] == matches[edge.callee]) continue;
        double cost = (double)edge.cost;
        if (matches[edge.caller]) {
            charge(&found.callees, &callee_rows, lc_frame_key(profile, edge.callee, LC_BY_FUNCTION), edge.callee, cost);
            outwards += cost;
        } else {
            charge(&found.callers, &caller_rows, lc_frame_key(profile, edge.caller, LC_BY_LINE), edge.caller, cost);
            inwards += cost;
        }
    }
    if (lacks_callees(selection) && found.callees.count) {
        double most = costliest_function(selection, matches);
        outwards = found.callees.items[0].cost.value = LC_MAX(most - found.total.value, 0);
    }
    add_rest(&found.callees, found.total.value);
    found.total = (lc_cost){.value = at_most_all(selection, found.total.value + outwards),
                            .samples = found.total.samples + found.callees.count};
    add_rest(&found.callers, found.total.value - inwards);
    limit(selection, &found.callers);
    limit(selection, &found.callees);
    lc_map_free(&caller_rows);
    lc_map_free(&callee_rows);
    return found;
}
