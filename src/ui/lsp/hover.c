/* The hover text of a line. Text from the profile goes in a code block, and never starts a line there, so that an
   editor cannot take it for Markdown. */
#include "query/calls/callee.h"
#include "ui/lsp/features.h"
#include "view/wording/advice.h"
#include "view/wording/causes.h"
#include "view/wording/utf8.h"

enum { MOST_CALLEES = 5, LONGEST_NAME = 80 };

/* On one line, and of a length to read. */
static void add_name(lc_buffer *text, const char *name) {
    for (int count = 0; *name && count < LONGEST_NAME; count++) {
        const char *start = name;
        if (lc_is_control(lc_utf8_next(&name)))
            lc_buffer_add_text(text, " ");
        else
            lc_buffer_add(text, start, (size_t)(name - start));
    }
    if (*name) lc_buffer_add_text(text, "…");
}

static void add_markdown(lc_buffer *text, const lc_lsp_state *state, const char *markup) {
    if (state->client.reads_markdown) lc_buffer_add_text(text, markup);
}

static void add_row(lc_buffer *text, const char *heading, lc_figure cost, lc_figure share, const char *link,
                    const char *name) {
    lc_buffer_format(text, "%s%-8s %9s %5s %s", text->count ? "\n" : "", heading, cost.text, share.text, link);
    add_name(text, name);
}

static void add_costs(lc_buffer *text, const lc_annotations *annotations, const lc_annotated_line *line,
                      lc_cost total) {
    const lc_selection *selection = annotations->selection;
    const lc_definition *function = &annotations->functions.items[line->function];
    double whole = selection->cost.value;
    bool is_header = line->loop.last_line > line->number;
    add_row(text, is_header ? "loop" : "line", lc_cost_figure(selection, line->total),
            lc_part_figure(selection, line->total, whole), "of all ", selection->metric);
    if (line->loop.lanes) lc_buffer_format(text, ", %s", lc_lanes_figure(line->loop.lanes).text);
    if (total.samples && !is_header)
        lc_buffer_format(text, ", %s %s%s", lc_count_figure((double)total.samples).text,
                         selection->measure == LC_MEASURE_GPU ? "command" : "sample", total.samples == 1 ? "" : "s");
    add_row(text, "", (lc_figure){{0}}, lc_share_figure(lc_annotations_shares(annotations, line).of_function, 1), "of ",
            lc_profile_text(selection->profile, function->name));
    lc_buffer_format(text, " (%s)", lc_cost_figure(selection, function->total).text);
    if (is_header)
        add_row(text, "own", lc_cost_figure(selection, line->self.value),
                lc_part_figure(selection, line->self.value, whole), "of all, without the loop's body", "");
    else if (line->self.samples != total.samples)
        add_row(text, "own", lc_cost_figure(selection, line->self.value),
                lc_part_figure(selection, line->self.value, whole), "of all, without my other functions", "");
}

static void add_causes(lc_buffer *text, const lc_selection *selection, const lc_annotated_line *line,
                       const lc_line_shares *shares) {
    for (int i = 0; i < shares->cause_count; i++) {
        lc_cause cause = shares->ranked[i];
        add_row(text, i ? "" : "causes", lc_cost_figure(selection, line->causes.of[cause]),
                lc_share_figure(shares->causes.of[cause], 1), "", lc_cause_words_in(selection, cause)->name);
    }
}

static void add_callees(lc_buffer *text, const lc_selection *selection, const lc_neighbours *callees, double total) {
    int shown = 0;
    for (size_t i = 0; i < callees->count && shown < MOST_CALLEES; i++) {
        const lc_neighbour *callee = &callees->items[i];
        if (!callee->frame) continue;
        const lc_function *function = lc_frame_function(selection->profile, callee->frame);
        add_row(text, shown++ ? "" : "calls", lc_cost_figure(selection, callee->cost.value),
                lc_share_figure(callee->cost.value, total), function->flags & LC_FUNCTION_COMPILED ? "compiling " : "",
                lc_profile_text(selection->profile, lc_callee_name(function)));
    }
}

static void sum_other_metrics(lc_lsp_state *state) {
    lc_query query = state->query;
    for (size_t i = 0; i < state->profile->metrics.count; i++) {
        lc_selection selection;
        lc_error ignored; /* the query has been checked */
        query.metric = lc_profile_text(state->profile, state->profile->metrics.items[i].name);
        if (strcmp(query.metric, state->selection.metric) == 0) continue;
        if (!lc_select(state->profile, &query, &selection, &ignored)) continue;
        LC_PUSH(state->other_metrics, lc_side_metric_of(&selection, LC_BY_LINE));
        lc_selection_free(&selection);
    }
}

/* False if the line has none of them. */
static bool add_other_metrics(lc_buffer *text, lc_lsp_state *state, lc_string file, uint32_t number) {
    if (!state->other_metrics.count) sum_other_metrics(state);
    size_t start = text->count;
    for (size_t i = 0; i < state->other_metrics.count; i++) {
        const lc_side_metric *other = &state->other_metrics.items[i];
        uint32_t row = lc_map_get(&other->rows, lc_pair(file, number));
        double total = row ? other->groups.items[row - 1].total : 0;
        if (total == 0) continue;
        add_row(text, text->count > start ? "" : "also", lc_amount_figure(total, other->unit, other->estimated),
                lc_share_figure(total, other->whole), "of all ", other->metric);
    }
    return text->count > start;
}

static void add_doubts(lc_buffer *text, const lc_lsp_state *state, lc_line_position position) {
    if (position.is_stale)
        lc_buffer_format(text, "\n\nStale: %s. Record again.",
                         position.is_edited ? "this line has been edited since it ran"
                                            : "this file may have changed since its code was compiled");
    if (!state->profile->info.complete)
        lc_buffer_add_text(text, "\n\nThe profile is incomplete: it is still being recorded, or was cut short.");
}

static void add_advice(lc_buffer *text, lc_lsp_state *state, const lc_annotated_line *line, lc_cause cause) {
    if (!lc_causes_apply(&state->selection)) return;
    if (!state->has_chores) state->chores = lc_find_chores(&state->selection);
    state->has_chores = true;
    const char *advice = lc_advice_on_line(&state->selection, &state->chores, lc_pair(line->file, line->number),
                                           &line->causes, cause, lc_annotations_findings(&state->annotations, line));
    if (advice) lc_buffer_format(text, "\n\n%s", advice);
}

static void describe(lc_buffer *text, lc_lsp_state *state, const lc_line_iterator *iterator) {
    const lc_selection *selection = &state->selection;
    lc_cost total;
    lc_neighbours callees = lc_annotations_callees(&state->annotations, iterator->line, &total);
    lc_line_shares shares = lc_annotations_shares(&state->annotations, iterator->line);
    add_markdown(text, state, "```text");
    add_costs(text, &state->annotations, iterator->line, total);
    add_causes(text, selection, iterator->line, &shares);
    add_callees(text, selection, &callees, total.value);
    add_other_metrics(text, state, iterator->line->file, iterator->line->number);
    lc_write_hover_instructions(text, state, iterator->line);
    add_markdown(text, state, "\n```");
    add_advice(text, state, iterator->line, shares.dominant);
    add_doubts(text, state, iterator->position);
    LC_ARRAY_FREE(callees);
}

/* A line that launches a slow kernel, or allocates much, may take too little time for a sample. */
static bool describe_unsampled(lc_buffer *text, lc_lsp_state *state, lc_document *document, size_t line) {
    if (!document || !lc_annotations_file_named(&state->annotations, document->file)) return false;
    for (uint32_t number = 1; number <= document->profiled_lines.count; number++) {
        lc_line_position position;
        if (!lc_document_find(document, number, &position) || position.line != line) continue;
        add_markdown(text, state, "```text");
        add_row(text, "line", lc_cost_figure(&state->selection, 0), lc_share_figure(0, 1), "of all ",
                state->selection.metric);
        bool has_any = add_other_metrics(text, state, document->file, number);
        add_markdown(text, state, "\n```");
        add_doubts(text, state, position);
        return has_any;
    }
    return false;
}

bool lc_answer_hover(const lc_lsp_call *call, lc_error *error) {
    size_t line;
    if (!lc_read_line(call, "position.line", &line, error)) return false;
    yajl_gen json = call->result;
    lc_line_iterator iterator = {.document = call->document};
    lc_buffer text = {0};
    if (lc_lsp_seek_line(call->state, &iterator, line)) {
        describe(&text, call->state, &iterator);
    } else if (!describe_unsampled(&text, call->state, call->document, line)) {
        LC_ARRAY_FREE(text);
        yajl_gen_null(json);
        return true;
    }
    yajl_gen_map_open(json);
    yajl_gen_map_open(lc_json_key(json, "contents"));
    lc_json_put_text(json, "kind", call->state->client.reads_markdown ? "markdown" : "plaintext");
    lc_put_text(lc_json_key(json, "value"), lc_buffer_text(&text));
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
    LC_ARRAY_FREE(text);
    return true;
}
