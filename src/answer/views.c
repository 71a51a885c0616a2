/* The views of costs: top, diff, callers, tree, source and asm. */
#include "answer/views.h"

#include <math.h>

#include "answer/members.h"

static void put_side_metrics(lc_json_writer *json, const lc_side_metrics *side_metrics, const double *values) {
    if (!side_metrics->count) return;
    lc_json_open(json, "beside", '{');
    for (size_t i = 0; i < side_metrics->count; i++) lc_json_number(json, side_metrics->items[i].metric, values[i]);
    lc_json_close(json, '}');
}

static void start_view(lc_json_writer *json, const lc_selection *selection, const char *list) {
    lc_json_measure(json, selection);
    lc_json_number(json, "samples", (double)selection->cost.samples);
    lc_json_causes(json, &selection->causes);
    lc_json_number(json, "idle", selection->idle);
    lc_json_open(json, list, '[');
}

static void start_row(lc_json_writer *json, const lc_label *label, double self, double total) {
    lc_json_open(json, NULL, '{');
    lc_json_label(json, label);
    lc_json_number(json, "self", self);
    lc_json_number(json, "total", total);
    lc_json_findings(json, label->findings);
}

void lc_json_top(FILE *stream, const lc_top_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    start_view(json, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_top_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self.value, row->total);
        lc_json_number(json, "margin", row->margin);
        lc_json_number(json, "samples", (double)row->self.samples);
        lc_json_text(json, "mostly_in", row->mostly_in);
        if (view->by == LC_BY_LOOP) {
            lc_json_known(json, "last_line", LC_MAX(row->label.line, row->label.last_line));
            lc_json_known(json, "lanes", row->label.lanes);
        }
        if (row->label.has_rank) lc_json_number(json, "rank", row->label.rank);
        if (lc_has_rank_stats(view->selection, view->by))
            lc_json_rank_stats(json, view->selection->rank_count, &row->rank_stats);
        put_side_metrics(json, &view->side_metrics, row->side_metrics);
        lc_json_causes(json, &row->causes);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_end(json);
}

static void put_total_change(lc_json_writer *json, const lc_change *change) {
    lc_json_open(json, "total", '{');
    lc_json_change(json, change);
    lc_json_close(json, '}');
}

void lc_json_diff(FILE *stream, const lc_diff_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    lc_json_text(json, "metric", view->diff->runs[LC_NEW].costs.metric);
    lc_json_text(json, "unit", view->diff->runs[LC_NEW].costs.unit);
    put_total_change(json, &view->diff->total);
    lc_json_open(json, "rows", '[');
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_diff_row *row = &view->rows.items[i];
        lc_json_open(json, NULL, '{');
        lc_json_label(json, &row->label);
        lc_json_known(json, "old_line", row->old_line);
        lc_json_text(json, "source", row->label.source);
        lc_json_text(json, "old_source", row->old_source);
        lc_json_change(json, &row->self);
        put_total_change(json, &row->total);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_end(json);
}

static void put_call_rows(lc_json_writer *json, const lc_call_rows *rows) {
    for (const lc_call_row *row = rows->items; row < rows->items + rows->count; row++) {
        start_row(json, &row->label, NAN, row->cost.value);
        lc_json_causes(json, &row->causes);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

void lc_json_callers(FILE *stream, const lc_callers_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    start_view(json, view->selection, "callers");
    put_call_rows(json, &view->callers);
    lc_json_open(json, "callees", '[');
    put_call_rows(json, &view->callees);
    lc_json_number(json, "matched", view->total.value);
    lc_json_end(json);
}

void lc_json_outline(FILE *stream, const lc_outline_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    start_view(json, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_outline_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self, row->total);
        lc_json_number(json, "depth", row->depth);
        lc_json_known(json, "recursion", row->recursion);
        lc_json_number(json, "chain_length", row->chain_length);
        lc_json_text(json, "chain_end", row->chain_end);
        lc_json_causes(json, &row->causes);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_end(json);
}

static void put_listing(lc_json_writer *json, const lc_listing_view *view, const lc_listing *file) {
    lc_json_open(json, NULL, '{');
    lc_json_text(json, "file", file->path);
    lc_json_text(json, "origin", lc_text_origin_name(file->origin));
    lc_json_number(json, "self", file->self);
    lc_json_open(json, "lines", '[');
    for (size_t i = 0; i < file->lines.count; i++) {
        const lc_listing_line *line = &file->lines.items[i];
        lc_json_open(json, NULL, '{');
        lc_json_number(json, "line", line->number);
        lc_json_text(json, "text", line->text);
        lc_json_number(json, "self", line->self);
        lc_json_number(json, "total", line->total);
        if (line->loop.header) {
            lc_json_open(json, "loop", '{');
            lc_json_loop(json, &line->loop);
            lc_json_close(json, '}');
        }
        if (view->selection->rank_count && line->sampled)
            lc_json_rank_stats(json, view->selection->rank_count, &line->rank_stats);
        put_side_metrics(json, &view->side_metrics, line->side_metrics);
        lc_json_causes(json, &line->causes);
        lc_json_findings(json, line->findings);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_close(json, '}');
}

void lc_json_listing(FILE *stream, const lc_listing_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    start_view(json, view->selection, "files");
    for (size_t i = 0; i < view->files.count; i++) put_listing(json, view, &view->files.items[i]);
    lc_json_close(json, ']');
    lc_json_end(json);
}

void lc_json_assembly(FILE *stream, const lc_assembly_view *view) {
    lc_json_writer document = lc_json_begin(stream), *json = &document;
    start_view(json, view->selection, "instructions");
    for (const lc_assembly_row *row = view->rows.items; row < view->rows.items + view->rows.count; row++) {
        if (row->kind != LC_ROW_INSTRUCTION) continue;
        lc_json_open(json, NULL, '{');
        lc_json_text(json, "text", row->text);
        lc_json_text(json, "file", row->label.file);
        lc_json_known(json, "line", row->label.line);
        lc_json_number(json, "self", row->self.value);
        lc_json_number(json, "samples", (double)row->self.samples);
        lc_json_text(json, "function", row->function);
        lc_json_text(json, "binary", row->binary);
        lc_json_number(json, "address", (double)row->address);
        lc_json_number(json, "length", row->length);
        lc_json_number(json, "target", row->jump ? (double)lc_jump_target(row) : NAN);
        lc_json_causes(json, &row->causes);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    lc_json_number(json, "in_calls", view->in_calls);
    lc_json_number(json, "not_stored", view->not_stored);
    lc_json_end(json);
}
