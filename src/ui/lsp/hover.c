/* All that is known of one line. Whatever comes from the profile stands in a code block, after a word of ours, so
   that none of it is taken for Markdown. */
#include "query/calls/callee.h"
#include "ui/lsp/features.h"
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

static void add_markdown(lc_buffer *text, const lc_session *session, const char *markup) {
    if (session->client.reads_markdown) lc_buffer_add_text(text, markup);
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
    add_row(text, "line", lc_cost_figure(selection, line->total), lc_part_figure(selection, line->total, whole),
            "of all ", selection->metric);
    if (total.samples)
        lc_buffer_format(text, ", %s %s%s", lc_count_figure((double)total.samples).text,
                         selection->measure == LC_MEASURE_GPU ? "command" : "sample", total.samples == 1 ? "" : "s");
    add_row(text, "", (lc_figure){{0}}, lc_share_figure(lc_annotations_shares(annotations, line).of_function, 1), "of ",
            lc_profile_text(selection->profile, function->name));
    lc_buffer_format(text, " (%s)", lc_cost_figure(selection, function->total).text);
    if (line->self.samples != total.samples)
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

static void sum_other_metrics(lc_session *session) {
    lc_query query = session->query;
    for (size_t i = 0; i < session->profile->metrics.count; i++) {
        lc_selection selection;
        lc_error ignored; /* the query has been checked */
        query.metric = lc_profile_text(session->profile, session->profile->metrics.items[i].name);
        if (strcmp(query.metric, session->selection.metric) == 0) continue;
        if (!lc_select(session->profile, &query, &selection, &ignored)) continue;
        LC_PUSH(session->other_metrics, lc_side_metric_of(&selection, LC_BY_LINE));
        lc_selection_free(&selection);
    }
}

/* False if the line has none of them. */
static bool add_other_metrics(lc_buffer *text, lc_session *session, lc_string file, uint32_t number) {
    if (!session->other_metrics.count) sum_other_metrics(session);
    size_t start = text->count;
    for (size_t i = 0; i < session->other_metrics.count; i++) {
        const lc_side_metric *other = &session->other_metrics.items[i];
        uint32_t row = lc_map_get(&other->rows, lc_pair(file, number));
        double total = row ? other->groups.items[row - 1].total : 0;
        if (total == 0) continue;
        add_row(text, text->count > start ? "" : "also", lc_amount_figure(total, other->unit, other->estimated),
                lc_share_figure(total, other->whole), "of all ", other->metric);
    }
    return text->count > start;
}

static void add_doubts(lc_buffer *text, const lc_session *session, lc_spot spot) {
    if (spot.is_stale)
        lc_buffer_format(text, "\n\nStale: %s. Record again.",
                         spot.is_edited ? "this line has been edited since it ran"
                                        : "this file may have changed since its code was compiled");
    if (!session->profile->info.complete)
        lc_buffer_add_text(text, "\n\nThe profile is incomplete: it is still being recorded, or was cut short.");
}

static void describe(lc_buffer *text, lc_session *session, const lc_line_walk *walk) {
    const lc_selection *selection = &session->selection;
    lc_cost total;
    lc_neighbours callees = lc_annotations_callees(&session->annotations, walk->line, &total);
    lc_line_shares shares = lc_annotations_shares(&session->annotations, walk->line);
    add_markdown(text, session, "```text");
    add_costs(text, &session->annotations, walk->line, total);
    add_causes(text, selection, walk->line, &shares);
    add_callees(text, selection, &callees, total.value);
    add_other_metrics(text, session, walk->line->file, walk->line->number);
    add_markdown(text, session, "\n```");
    if (shares.dominant) lc_buffer_format(text, "\n\n%s", lc_cause_words_in(selection, shares.dominant)->advice);
    add_doubts(text, session, walk->spot);
    LC_ARRAY_FREE(callees);
}

/* A line that launches a slow kernel, or allocates much, may take too little time for a sample. */
static bool describe_unsampled(lc_buffer *text, lc_session *session, lc_document *document, size_t line) {
    if (!document || !lc_annotations_file_named(&session->annotations, document->file)) return false;
    for (uint32_t number = 1; number <= document->profiled_lines.count; number++) {
        lc_spot spot;
        if (!lc_document_find(document, number, &spot) || spot.line != line) continue;
        add_markdown(text, session, "```text");
        add_row(text, "line", lc_cost_figure(&session->selection, 0), lc_share_figure(0, 1), "of all ",
                session->selection.metric);
        bool has_any = add_other_metrics(text, session, document->file, number);
        add_markdown(text, session, "\n```");
        add_doubts(text, session, spot);
        return has_any;
    }
    return false;
}

bool lc_answer_hover(const lc_lsp_call *call, lc_error *error) {
    size_t line;
    if (!lc_read_line(call, "position.line", &line, error)) return false;
    yajl_gen json = call->result;
    lc_line_walk walk = {.document = call->document};
    lc_buffer text = {0};
    if (lc_session_walk_to(call->session, &walk, line)) {
        describe(&text, call->session, &walk);
    } else if (!describe_unsampled(&text, call->session, call->document, line)) {
        LC_ARRAY_FREE(text);
        yajl_gen_null(json);
        return true;
    }
    yajl_gen_map_open(json);
    yajl_gen_map_open(lc_json_key(json, "contents"));
    lc_json_put_text(json, "kind", call->session->client.reads_markdown ? "markdown" : "plaintext");
    lc_put_text(lc_json_key(json, "value"), lc_buffer_text(&text));
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
    LC_ARRAY_FREE(text);
    return true;
}
