/* Inlay hints, code lenses and diagnostics, and `linecost/lines`, which gives the same figures as data. */
#include "ui/lsp/features.h"

#define STALE " (stale)"
enum { SEVERITY_INFORMATION = 3 };

static void put_hint(const lc_lsp_call *call, const lc_line_iterator *iterator, lc_buffer *label) {
    const lc_lsp_state *state = call->state;
    yajl_gen json = call->result;
    label->count = 0;
    lc_annotations_write_bar(&state->annotations, iterator->line, label);
    lc_buffer_add_text(label, " ");
    lc_annotations_write_label(&state->annotations, iterator->line, label);
    if (iterator->position.is_stale) lc_buffer_add_text(label, STALE);
    yajl_gen_map_open(json);
    lc_put_position(lc_json_key(json, "position"), iterator->position.line, iterator->position.end);
    lc_json_put_text(json, "label", lc_buffer_text(label));
    yajl_gen_bool(lc_json_key(json, "paddingLeft"), true);
    yajl_gen_map_close(json);
}

bool lc_answer_hints(const lc_lsp_call *call, lc_error *error) {
    size_t first, last, last_column = SIZE_MAX;
    if (!lc_read_line(call, "range.start.line", &first, error) || !lc_read_line(call, "range.end.line", &last, error))
        return false;
    lc_read_index(lc_member(call->params, "range.end.character"), &last_column);
    lc_buffer label = {0};
    yajl_gen_array_open(call->result);
    lc_line_iterator iterator = {.document = call->state->gives_hints ? call->document : NULL};
    while (lc_lsp_next_line(call->state, &iterator)) {
        /* A client that asks for a text piece by piece must not get a hint twice. */
        bool within = iterator.position.line >= first &&
                      (iterator.position.line < last || (iterator.position.line == last && last_column));
        if (within && lc_annotations_is_costly(&call->state->annotations, iterator.line->total))
            put_hint(call, &iterator, &label);
    }
    yajl_gen_array_close(call->result);
    LC_ARRAY_FREE(label);
    return true;
}

static void put_lens(yajl_gen json, const lc_selection *selection, const lc_definition *function,
                     lc_line_position position) {
    char *title = lc_format("%s: %s, %s of %s", lc_profile_text(selection->profile, function->name),
                            lc_cost_figure(selection, function->total).text,
                            lc_cost_share_figure(selection, function->total).text, selection->metric);
    yajl_gen_map_open(json);
    lc_put_range(lc_json_key(json, "range"), position.line, position.start, position.end);
    yajl_gen_map_open(lc_json_key(json, "command"));
    lc_put_text(lc_json_key(json, "title"), title);
    lc_json_put_text(json, "command", "");
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
    free(title);
}

bool lc_answer_lenses(const lc_lsp_call *call, lc_error *error __attribute__((unused))) {
    const lc_annotations *annotations = &call->state->annotations;
    const lc_annotated_file *file =
        call->document ? lc_annotations_file_named(annotations, call->document->file) : NULL;
    yajl_gen_array_open(call->result);
    for (size_t i = 0; file && i < file->functions.count; i++) {
        const lc_definition *function = &annotations->functions.items[file->functions.items[i]];
        lc_line_position position;
        if (lc_annotations_is_costly(annotations, function->total) &&
            lc_document_find(call->document, function->line, &position))
            put_lens(call->result, annotations->selection, function, position);
    }
    yajl_gen_array_close(call->result);
    return true;
}

static void put_line(yajl_gen json, const lc_annotations *annotations, const lc_line_iterator *iterator) {
    lc_line_shares shares = lc_annotations_shares(annotations, iterator->line);
    lc_buffer label = {0};
    lc_annotations_write_label(annotations, iterator->line, &label);
    yajl_gen_map_open(json);
    yajl_gen_integer(lc_json_key(json, "line"), (long long)iterator->position.line);
    lc_json_put_number(lc_json_key(json, "share"), shares.of_all);
    lc_json_put_number(lc_json_key(json, "ownShare"), shares.own_of_all);
    lc_json_put_number(lc_json_key(json, "functionShare"), shares.of_function);
    lc_json_put_text(json, "cost", lc_cost_figure(annotations->selection, iterator->line->total).text);
    lc_json_put_text(json, "label", lc_buffer_text(&label));
    lc_put_text(lc_json_key(json, "cause"), lc_words_for(shares.dominant)->name);
    yajl_gen_map_open(lc_json_key(json, "causes"));
    for (int i = 0; i < shares.cause_count; i++)
        lc_json_put_number(lc_json_key(json, lc_words_for(shares.ranked[i])->name), shares.causes.of[shares.ranked[i]]);
    yajl_gen_map_close(json);
    yajl_gen_bool(lc_json_key(json, "stale"), iterator->position.is_stale);
    yajl_gen_map_close(json);
    LC_ARRAY_FREE(label);
}

static int by_present_line(const void *left, const void *right) {
    const lc_line_iterator *a = left, *b = right;
    return (a->position.line > b->position.line) - (a->position.line < b->position.line);
}

bool lc_answer_lines(const lc_lsp_call *call, lc_error *error __attribute__((unused))) {
    LC_ARRAY(lc_line_iterator) found = {0};
    for (lc_line_iterator iterator = {.document = call->document}; lc_lsp_next_line(call->state, &iterator);)
        LC_PUSH(found, iterator);
    if (found.count) qsort(found.items, found.count, sizeof *found.items, by_present_line);
    yajl_gen json = call->result;
    yajl_gen_map_open(json);
    yajl_gen_integer(lc_json_key(json, "version"), call->document ? call->document->version : -1);
    yajl_gen_array_open(lc_json_key(json, "lines"));
    for (size_t i = 0; i < found.count; i++) put_line(json, &call->state->annotations, &found.items[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    LC_ARRAY_FREE(found);
    return true;
}

static void put_finding(yajl_gen json, const lc_selection *selection, const lc_line_iterator *iterator,
                        const lc_finding_row *finding) {
    char *message = lc_format("%s (%s of %s)", finding->message,
                              lc_cost_share_figure(selection, iterator->line->total).text, selection->metric);
    yajl_gen_map_open(json);
    lc_put_range(lc_json_key(json, "range"), iterator->position.line, iterator->position.start, iterator->position.end);
    yajl_gen_integer(lc_json_key(json, "severity"), SEVERITY_INFORMATION);
    lc_json_put_text(json, "source", "linecost");
    lc_put_text(lc_json_key(json, "code"), finding->kind);
    lc_put_text(lc_json_key(json, "message"), message);
    yajl_gen_map_close(json);
    free(message);
}

/* A finding on a line that has since been edited may have been fixed, so it goes. */
void lc_publish_findings(lc_lsp_state *state, lc_document *document) {
    bool had_any = document->has_diagnostics;
    document->has_diagnostics = false;
    yajl_gen json = lc_rpc_start_notification("textDocument/publishDiagnostics");
    yajl_gen_map_open(lc_json_key(json, "params"));
    lc_put_text(lc_json_key(json, "uri"), document->uri);
    yajl_gen_array_open(lc_json_key(json, "diagnostics"));
    lc_line_iterator iterator = {.document = state->annotations.findings.count ? document : NULL};
    while (lc_lsp_next_line(state, &iterator)) {
        lc_line_findings findings = lc_annotations_findings(&state->annotations, iterator.line);
        for (size_t i = 0; i < findings.count && !iterator.position.is_edited; i++) {
            put_finding(json, &state->selection, &iterator, &findings.items[i]);
            document->has_diagnostics = true;
        }
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    if (had_any || document->has_diagnostics)
        lc_rpc_send(&state->writer, json);
    else
        yajl_gen_free(json);
}
