#include "view/flame/graph.h"

#include <ctype.h>
#include <stdio.h>

#include "base/hash.h"
#include "query/calls/inverted.h"
#include "query/filter/pattern.h"
#include "query/groups/group.h"
#include "view/flame/chains.h"

/* An inverted branch below this share gets no callers: it is a fiftieth of a pixel, and there can be millions. */
#define SMALLEST_INVERTED_SHARE 2e-5

bool lc_has_time_order(const lc_selection *selection) {
    const lc_samples *samples = &selection->profile->samples;
    if (samples->totals_only || lc_is_balance(selection->measure)) return false;
    for (size_t row = 1; row < samples->count; row++)
        if (samples->times[row] != samples->times[0]) return true;
    return false;
}

static lc_flame_graph *new_graph(const lc_selection *selection, lc_flame_order order) {
    lc_flame_graph *graph = lc_alloc(1, sizeof *graph);
    graph->order = order;
    graph->labeller = lc_labeller_for(selection);
    graph->frame_names = lc_alloc(selection->profile->frames.count, sizeof *graph->frame_names);
    return graph;
}

lc_flame_graph *lc_flame_graph_of(const lc_selection *selection, lc_flame_order order) {
    lc_flame_graph *graph = new_graph(selection, order);
    lc_tree *tree = &graph->calls.tree;
    uint32_t *placed = order == LC_FLAME_BY_TIME ? lc_alloc(selection->node_count, sizeof *placed) : NULL;
    *tree = order == LC_FLAME_INVERTED ? lc_inverted_tree(selection, SMALLEST_INVERTED_SHARE)
                                       : lc_call_tree_placing(selection, LC_TREE_TOP_DOWN, placed);
    graph->chain_ends = lc_fold_chains(selection, tree, placed);
    graph->strip = placed ? lc_strip_by_time(selection, tree, placed) : lc_strip_by_cost(selection, tree);
    free(placed);
    return graph;
}

lc_flame_graph *lc_flame_graph_of_diff(const lc_diff *diff) {
    const lc_selection *selection = &diff->runs[LC_NEW].costs;
    lc_flame_graph *graph = new_graph(selection, LC_FLAME_BY_COST);
    graph->diff = diff;
    graph->calls = lc_diff_tree_of(diff);
    graph->chain_ends = lc_fold_chains(selection, &graph->calls.tree, NULL);
    graph->strip = lc_strip_by_cost(selection, &graph->calls.tree);
    return graph;
}

static void end_search(lc_flame_graph *graph) {
    free(graph->matches);
    free(graph->match_rows);
    graph->matches = NULL;
    graph->match_rows = NULL;
    graph->matched = 0;
}

void lc_flame_graph_free(lc_flame_graph *graph) {
    if (!graph) return;
    end_search(graph);
    free(graph->frame_names);
    free(graph->chain_ends);
    lc_labeller_free(&graph->labeller);
    lc_strip_free(&graph->strip);
    lc_diff_tree_free(&graph->calls);
    free(graph);
}

static bool contains(const char *text, const char *part) {
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) i++;
        if (!part[i]) return true;
    }
    return false;
}

static bool *match_frames(const lc_profile *profile, const char *text, lc_error *error) {
    bool has_prefix = (lc_starts_with(text, "file:") || lc_starts_with(text, "module:")) && !strstr(text, "::");
    if (has_prefix || (strlen(text) > 2 && *text == '/' && lc_ends_with(text, "/")))
        return lc_pattern_match(profile, text, error);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        const lc_function *function = lc_frame_function(profile, id);
        char place[320] = "";
        if (frame->file)
            (void)snprintf(place, sizeof place, strchr(text, ':') ? "%s:%u" : "%s",
                           lc_base_name(lc_profile_text(profile, frame->file)), frame->line & ~LC_LINE_REMOVED);
        matches[id] = contains(lc_profile_text(profile, function->name), text) || contains(place, text) ||
                      contains(lc_profile_text(profile, function->module), text);
    }
    return matches;
}

/* An inverted tree lacks the callers of its smallest branches, so this asks the stacks themselves. */
static double matched_in_stacks(const lc_selection *selection, const bool *matches) {
    double matched = 0;
    for (uint32_t index = 1; index < selection->node_count;) {
        const lc_node *node = &selection->nodes[index];
        bool found = matches[node->frame] && selection->marks[node->frame].role == LC_ROLE_SHOWN;
        matched += found ? node->total : 0;
        index = found ? node->end : index + 1;
    }
    return matched;
}

bool lc_flame_is_match(const lc_flame_graph *graph, uint32_t branch) {
    const lc_branch *branches = graph->calls.tree.items;
    for (uint32_t link = graph->chain_ends[branch]; graph->matches; link = branches[link].parent) {
        if (graph->matches[branches[link].frame]) return true;
        if (link == branch) break;
    }
    return false;
}

bool lc_flame_search(lc_flame_graph *graph, const char *text, lc_error *error) {
    const lc_flame_strip *strip = &graph->strip;
    end_search(graph);
    if (*text) graph->matches = match_frames(strip->selection->profile, text, error);
    if (!graph->matches) return !*text;
    uint32_t *rows = lc_alloc(strip->tree->count, sizeof *rows);
    for (uint32_t id = 1; id < strip->tree->count; id++)
        rows[id] = lc_flame_is_match(graph, id) ? strip->lineage[id].row : rows[strip->tree->items[id].parent];
    graph->match_rows = lc_alloc((size_t)strip->count + 1, sizeof *graph->match_rows);
    for (uint32_t step = 0; step < strip->count; step++) {
        graph->match_rows[step] = rows[strip->branches[step]];
        if (graph->match_rows[step]) graph->matched += strip->sums[step + 1] - strip->sums[step];
    }
    free(rows);
    if (graph->order == LC_FLAME_INVERTED) graph->matched = matched_in_stacks(strip->selection, graph->matches);
    return true;
}

static uint32_t frame_name(lc_flame_graph *graph, lc_frame_id id) {
    if (graph->frame_names[id]) return graph->frame_names[id];
    const lc_selection *selection = graph->strip.selection;
    const lc_frame *frame = &selection->profile->frames.items[id];
    const lc_function *function = lc_frame_function(selection->profile, id);
    /* What tells branches apart, as texts, since their ids differ from one profile to the next. */
    bool by_line = lc_tree_grouping(selection, id) == LC_BY_LINE && frame->file && frame->line;
    lc_string container = by_line ? frame->file : lc_function_container(selection->profile, id);
    const lc_string texts[] = {container, by_line ? 0 : function->name};
    uint64_t hash = by_line ? frame->line : 0;
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) {
        lc_text text = lc_strings_get(&selection->profile->strings, texts[i]);
        hash = lc_hash_word(hash + 1) ^ lc_hash_bytes(text.text, text.length);
    }
    return graph->frame_names[id] = (uint32_t)hash | 1;
}

/* A sum, so that it can be taken from either end of the path. */
uint32_t lc_flame_child_name(lc_flame_graph *graph, uint32_t parent_name, uint32_t branch) {
    uint32_t name = frame_name(graph, graph->calls.tree.items[branch].frame);
    return parent_name + (uint32_t)lc_hash_word(lc_pair(graph->strip.lineage[branch].row, name));
}

uint32_t lc_flame_name(lc_flame_graph *graph, uint32_t branch) {
    uint32_t name = 0;
    for (; branch; branch = graph->calls.tree.items[branch].parent) name = lc_flame_child_name(graph, name, branch);
    return name;
}

lc_flame_run lc_flame_find(lc_flame_graph *graph, uint32_t row, uint32_t step, uint32_t name) {
    const lc_flame_strip *strip = &graph->strip;
    if (step < strip->count && strip->last_rows[step] >= row) {
        lc_flame_run run = lc_run_around(strip, step, row);
        if (lc_flame_name(graph, lc_run_branch(strip, run)) == name) return run;
    }
    /* In time order, a path has many boxes. */
    for (step = 0; graph->order != LC_FLAME_BY_TIME && step < strip->count; step++) {
        if (strip->last_rows[step] < row) continue;
        lc_flame_run run = lc_run_around(strip, step, row);
        if (lc_flame_name(graph, lc_run_branch(strip, run)) == name) return run;
        step = run.end - 1;
    }
    return lc_whole_flame(graph);
}

lc_label lc_flame_label(lc_flame_graph *graph, lc_flame_run run) {
    const lc_flame_strip *strip = &graph->strip;
    if (run.row) {
        lc_frame_id frame = strip->tree->items[lc_run_branch(strip, run)].frame;
        return lc_label_frame(&graph->labeller, frame, lc_tree_grouping(strip->selection, frame));
    }
    lc_label thread = {.name = ""};
    if (strip->moments && run.end - run.first < strip->count) {
        lc_context_id context = strip->selection->profile->samples.contexts[lc_step_moment(strip, run.first)->row];
        if (context) thread = lc_label_context(&graph->labeller, context, LC_BY_THREAD);
    }
    return *thread.name ? thread : (lc_label){.name = "all"};
}
