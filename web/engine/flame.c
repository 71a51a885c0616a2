/* The answers for web/src/flame/, where scene.ts has their types. Both take the fields `order`, `find` and `zoom`. */
#include "flame.h"

#include <math.h>
#include <string.h>

#include "old_place.h"
#include "view/diff.h"
#include "view/flame/scene.h"

enum { NARROWEST_PIXELS = 2, LABELLED_PIXELS = 22, STRIPES = 3 };
enum { IS_MINE = 1, IS_MATCH = 2, HAS_FINDINGS = 4, IS_SLIVER = 8 };

/* A box or a sliver, as the page reads it from the reply's bytes. */
typedef struct {
    double row, last_row, from, to, step, name, label, flags, match_row, last_mine_row, heat, cost;
    struct {
        double cause, share;
    } stripes[STRIPES];
} shape;

static const char *const order_names[] = {"cost", "time", "inverted"};

static const char *text_of(const lc_page_request *request, const char *name) {
    const char *text = lc_request_text(request, name);
    return text ? text : "";
}

/* Whether it was another text. */
static bool remember(lc_buffer *kept, const char *text) {
    if (strcmp(lc_buffer_text(kept), text) == 0) return false;
    kept->count = 0;
    lc_buffer_add_text(kept, text);
    return true;
}

static lc_flame_order order_for(const lc_page_request *request, const lc_kept_flame *kept) {
    const char *name = request->diff ? "" : text_of(request, "order");
    if (strcmp(name, order_names[LC_FLAME_INVERTED]) == 0) return LC_FLAME_INVERTED;
    return strcmp(name, order_names[LC_FLAME_BY_TIME]) == 0 && kept->has_time_order ? LC_FLAME_BY_TIME
                                                                                    : LC_FLAME_BY_COST;
}

static lc_flame_graph *build(const lc_page_request *request, lc_kept_flame *kept, lc_error *error) {
    if (request->diff) return lc_flame_graph_of_diff(request->diff);
    lc_flame_order order = order_for(request, kept);
    if (order != LC_FLAME_BY_TIME) return lc_flame_graph_of(request->selection, order);
    lc_query query = request->query;
    query.keeps_moments = true;
    if (!lc_select(request->selection->profile, &query, &kept->timed, error)) return NULL;
    return lc_flame_graph_of(&kept->timed, order);
}

/* An id is a row, a step and a name, in base 36, with dots between. */
static lc_flame_run find_box(lc_flame_graph *graph, const char *id) {
    uint32_t parts[3];
    for (size_t i = 0; i < LC_COUNT_OF(parts); i++) {
        char *end;
        parts[i] = (uint32_t)strtoul(id, &end, 36);
        if (end == id) return lc_whole_flame(graph);
        id = end + (*end == '.');
    }
    return lc_flame_find(graph, parts[0], parts[1], parts[2]);
}

static lc_kept_flame *prepare(const lc_page_request *request, lc_error *error) {
    lc_kept_flame *kept = lc_request_flame(request);
    bool is_stale = !kept->graph || kept->generation != request->generation;
    if (is_stale) kept->has_time_order = !request->diff && lc_has_time_order(request->selection);
    is_stale = is_stale || kept->graph->order != order_for(request, kept);
    if (is_stale) {
        lc_flame_graph_free(kept->graph);
        lc_selection_free(&kept->timed);
        kept->generation = request->generation;
        kept->graph = build(request, kept, error);
        if (!kept->graph) return NULL;
    }
    if (remember(&kept->search, text_of(request, "find")) || is_stale) {
        kept->search_fault.message[0] = '\0';
        lc_flame_search(kept->graph, lc_buffer_text(&kept->search), &kept->search_fault);
    }
    if (remember(&kept->zoom_id, text_of(request, "zoom")) || is_stale)
        kept->zoom = find_box(kept->graph, lc_buffer_text(&kept->zoom_id));
    lc_arena_free(&kept->graph->labeller.arena);
    return kept;
}

static bool is_whole(const lc_flame_graph *graph, lc_flame_run run) {
    return !run.row && run.end - run.first == graph->strip.count;
}

static const char *function_at(lc_flame_graph *graph, uint32_t branch) {
    return lc_label_frame(&graph->labeller, graph->calls.tree.items[branch].frame, LC_BY_FUNCTION).name;
}

static void put_name(lc_json_writer *json, const char *member, lc_flame_graph *graph, lc_flame_run run) {
    lc_label label = lc_flame_label(graph, run);
    lc_json_open(json, member, '[');
    bool by_function = label.is_line && label.function;
    const char *name = by_function ? label.function : label.name;
    lc_json_text(json, NULL, name);
    uint32_t branch = run.row ? lc_run_branch(&graph->strip, run) : 0, end = graph->chain_ends[branch];
    const char *place = label.is_line ? (label.function ? label.name : NULL) : label.module;
    if (end != branch) place = lc_arena_format(&graph->labeller.arena, "› %s", function_at(graph, end));
    lc_json_text(json, NULL, place);
    lc_json_text(json, NULL, label.source);
    lc_page_name_parts(json, NULL, name, by_function ? label.function_parts : label.name_parts);
    if (graph->diff) lc_json_text(json, NULL, lc_growth_figure(graph->diff, &graph->calls.changes.items[branch]).text);
    lc_json_close(json, ']');
}

static bool is_mine(const lc_flame_graph *graph, uint32_t branch) {
    lc_frame_id frame = graph->calls.tree.items[branch].frame;
    return frame && graph->strip.selection->marks[frame].mine;
}

static shape shape_of(const lc_flame_graph *graph, lc_flame_run run, uint32_t branch, const lc_causes *causes) {
    const double *starts = graph->strip.starts;
    shape made = {run.row, run.row, starts[run.first], starts[run.end], run.first, .label = -1};
    made.cost = lc_run_value(&graph->strip, run);
    if (graph->diff) made.heat = lc_change_heat(&graph->calls.changes.items[branch]);
    lc_cause ranked[LC_CAUSE_COUNT];
    int count = graph->diff ? 0 : lc_rank_causes(causes, 0.005, ranked);
    for (int i = 0; i < LC_MIN(count, STRIPES); i++) {
        made.stripes[i].cause = ranked[i];
        made.stripes[i].share = causes->of[ranked[i]] / lc_causes_sum(causes);
    }
    return made;
}

static void put_boxes(lc_json_writer *json, lc_buffer *bytes, lc_flame_graph *graph, const lc_flame_scene *scene,
                      double pixel) {
    const lc_selection *selection = graph->strip.selection;
    lc_map labels = {0};
    lc_json_open(json, "labels", '[');
    for (const lc_scene_box *box = scene->boxes.items; box < scene->boxes.items + scene->boxes.count; box++) {
        lc_causes causes = lc_run_causes(&graph->strip, box->run);
        shape made = shape_of(graph, box->run, box->branch, &causes);
        lc_frame_id id = graph->calls.tree.items[box->branch].frame;
        const lc_frame *frame = &selection->profile->frames.items[id];
        lc_frame_id last = graph->calls.tree.items[graph->chain_ends[box->branch]].frame;
        bool mine = is_mine(graph, box->branch);
        made.name = box->name;
        made.flags =
            (mine ? IS_MINE : 0) | (lc_flame_is_match(graph, box->branch) ? IS_MATCH : 0) |
            (mine && lc_findings_at(&graph->labeller.findings, frame->file, frame->line).count ? HAS_FINDINGS : 0);
        if (made.to - made.from >= LABELLED_PIXELS * pixel) {
            bool is_shared = id && !graph->diff; /* a change is the box's own */
            uint32_t *label = lc_map_at(&labels, is_shared ? lc_pair(id, last) : (uint64_t)(box - scene->boxes.items));
            if (!*label) {
                *label = (uint32_t)labels.count;
                put_name(json, NULL, graph, box->run);
            }
            made.label = *label - 1;
        }
        lc_buffer_add(bytes, &made, sizeof made);
    }
    lc_json_close(json, ']');
    lc_map_free(&labels);
}

static void put_slivers(lc_buffer *bytes, const lc_flame_graph *graph, const lc_flame_scene *scene) {
    for (const lc_sliver *each = scene->slivers.items; each < scene->slivers.items + scene->slivers.count; each++) {
        lc_flame_run stack = {graph->strip.last_rows[each->middle], each->middle, each->middle + 1};
        lc_causes causes = lc_run_causes(&graph->strip, stack);
        shape made = shape_of(graph, each->run, graph->strip.branches[each->middle], &causes);
        made.last_row = each->last_row;
        made.match_row = each->match_row;
        uint32_t mine = graph->strip.branches[each->middle];
        while (mine && !is_mine(graph, mine)) mine = graph->calls.tree.items[mine].parent;
        made.last_mine_row = graph->strip.lineage[mine].row;
        made.step = each->middle;
        made.flags = IS_SLIVER;
        lc_buffer_add(bytes, &made, sizeof made);
    }
}

static double number_within(const lc_page_request *request, const char *name, double least, double most, double usual) {
    double number = lc_request_number(request, name, usual);
    return number >= least ? fmin(number, most) : least;
}

/* `from` and `to` are fractions of the zoomed box, which take `pixels`. */
bool lc_answer_flame(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    lc_kept_flame *kept = prepare(request, error);
    if (!kept) return false;
    lc_flame_graph *graph = kept->graph;
    double start = graph->strip.starts[kept->zoom.first], width = lc_run_width(&graph->strip, kept->zoom);
    lc_flame_window window = {.from = start + width * number_within(request, "from", 0, 1, 0),
                              .to = start + width * number_within(request, "to", 0, 1, 1),
                              .first_row = (uint32_t)number_within(request, "first_row", 0, INT32_MAX, 0),
                              .last_row = (uint32_t)number_within(request, "last_row", 0, INT32_MAX, 100)};
    double pixel = (window.to - window.from) / number_within(request, "pixels", 1, 1e5, 1000);
    window.narrowest = NARROWEST_PIXELS * pixel;
    lc_flame_scene scene = lc_flame_scene_in(graph, &window);
    lc_json_text(json, "order", order_names[graph->order]);
    lc_json_flag(json, "has_time_order", kept->has_time_order);
    lc_json_number(json, "whole", graph->strip.starts[graph->strip.count]);
    lc_json_number(json, "total", graph->strip.sums[graph->strip.count]);
    lc_json_number(json, "row_count", scene.row_count);
    lc_json_open(json, "zoom", '{');
    lc_json_flag(json, "is_whole", is_whole(graph, kept->zoom));
    lc_json_number(json, "row", kept->zoom.row);
    lc_json_number(json, "from", start);
    lc_json_number(json, "to", graph->strip.starts[kept->zoom.end]);
    lc_json_number(json, "cost", lc_run_value(&graph->strip, kept->zoom));
    put_name(json, "label", graph, kept->zoom);
    lc_json_close(json, '}');
    lc_json_number(json, "matched", graph->matches ? graph->matched : NAN);
    lc_json_text(json, "search_fault", kept->search_fault.message);
    lc_json_open(json, "cause_names", '[');
    for (lc_cause cause = 0; cause < LC_CAUSE_COUNT; cause++)
        lc_json_text(json, NULL, cause ? lc_words_for(cause)->name : "none");
    lc_json_close(json, ']');
    put_slivers(request->bytes, graph, &scene);
    put_boxes(json, request->bytes, graph, &scene, pixel);
    lc_flame_scene_free(&scene);
    return true;
}

/* The box in `row` that holds `step`, or the last one above that. */
bool lc_answer_flame_box(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    lc_kept_flame *kept = prepare(request, error);
    if (!kept) return false;
    lc_flame_graph *graph = kept->graph;
    const lc_flame_strip *strip = &graph->strip;
    if (!strip->count) return lc_fail(error, "the flame graph is empty");
    uint32_t step = (uint32_t)number_within(request, "step", 0, strip->count - 1, 0);
    lc_flame_run run =
        lc_run_around(strip, step, (uint32_t)number_within(request, "row", 0, strip->last_rows[step], 0));
    uint32_t branch = lc_run_branch(strip, run);
    lc_label label = lc_flame_label(graph, run);
    lc_causes causes = lc_run_causes(strip, run);
    double self;
    lc_cost cost = lc_run_cost(strip, run, &self);
    lc_frame_id frame = graph->calls.tree.items[branch].frame;
    if (!label.line) label.line = label.line_to_open;
    lc_page_label(json, &label, lc_tree_grouping(strip->selection, frame));
    lc_page_old_place(json, graph->diff, frame, LC_BY_LINE, graph->diff ? &graph->calls.changes.items[branch] : NULL);
    lc_json_number(json, "row", run.row);
    lc_json_number(json, "step", run.first);
    lc_json_number(json, "path", lc_flame_name(graph, branch));
    lc_json_number(json, "total", cost.value);
    lc_json_number(json, "self", self);
    lc_json_number(json, "samples", (double)cost.samples);
    lc_json_number(json, "recursion", graph->calls.tree.items[branch].recursion);
    lc_json_causes(json, &causes);
    lc_json_open(json, "chain", '[');
    for (uint32_t link = graph->chain_ends[branch]; link != branch; link = graph->calls.tree.items[link].parent)
        lc_json_text(json, NULL, function_at(graph, link));
    lc_json_close(json, ']');
    lc_json_number(json, "first_time", strip->moments ? (double)lc_step_moment(strip, run.first)->time : NAN);
    lc_json_number(json, "last_time", strip->moments ? (double)lc_step_moment(strip, run.end - 1)->time : NAN);
    char *change = graph->diff ? lc_describe_change(graph->diff, &graph->calls.changes.items[branch]) : NULL;
    lc_json_text(json, "change", change);
    free(change);
    return true;
}
