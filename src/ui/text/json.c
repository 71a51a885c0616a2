/* The views of costs: top, diff, callers, tree and source. */
#include "ui/text/json.h"

#include <math.h>

static void put_causes(yajl_gen json, const lc_causes *causes) {
    yajl_gen_map_open(lc_json_key(json, "causes"));
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        if (causes->of[cause] != 0) lc_json_number_field(json, lc_words_for((lc_cause)cause)->name, causes->of[cause]);
    yajl_gen_map_close(json);
}

static void put_findings(yajl_gen json, lc_line_findings findings) {
    yajl_gen_array_open(lc_json_key(json, "findings"));
    for (size_t i = 0; i < findings.count; i++) {
        yajl_gen_map_open(json);
        lc_json_text_field(json, "kind", findings.items[i].kind);
        lc_json_text_field(json, "message", findings.items[i].message);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_side_metrics(yajl_gen json, const lc_side_metrics *side_metrics, const double *values) {
    if (!side_metrics->count) return;
    yajl_gen_map_open(lc_json_key(json, "beside"));
    for (size_t i = 0; i < side_metrics->count; i++)
        lc_json_number_field(json, side_metrics->items[i].metric, values[i]);
    yajl_gen_map_close(json);
}

static yajl_gen start_view(FILE *stream, const lc_selection *selection, const char *list) {
    yajl_gen json = lc_json_start_document(stream);
    lc_json_text_field(json, "metric", selection->metric);
    lc_json_text_field(json, "unit", selection->unit);
    yajl_gen_bool(lc_json_key(json, "estimated"), selection->estimated);
    lc_json_number_field(json, "total", selection->cost.value);
    lc_json_number_field(json, "samples", (double)selection->cost.samples);
    put_causes(json, &selection->causes);
    lc_json_number_field(json, "idle", selection->idle);
    yajl_gen_array_open(lc_json_key(json, list));
    return json;
}

static void start_label(yajl_gen json, const lc_label *label) {
    yajl_gen_map_open(json);
    lc_json_text_field(json, "name", label->name);
    lc_json_text_field(json, "function", label->function);
    lc_json_text_field(json, "signature", label->signature);
    lc_json_text_field(json, "file", label->file);
    lc_json_known_field(json, "line", label->line);
    lc_json_text_field(json, "module", label->module);
}

static void start_row(yajl_gen json, const lc_label *label, double self, double total) {
    start_label(json, label);
    lc_json_number_field(json, "self", self);
    lc_json_number_field(json, "total", total);
    put_findings(json, label->findings);
}

static void put_rank_stats(yajl_gen json, const lc_selection *selection, const lc_rank_stats *rank_stats) {
    yajl_gen_map_open(lc_json_key(json, "ranks"));
    lc_json_number_field(json, "count", selection->rank_count);
    lc_json_number_field(json, "min", rank_stats->min);
    lc_json_number_field(json, "mean", rank_stats->mean);
    lc_json_number_field(json, "max", rank_stats->max);
    lc_json_number_field(json, "slowest", rank_stats->slowest < 0 ? NAN : (double)rank_stats->slowest);
    yajl_gen_map_close(json);
}

void lc_json_top(FILE *stream, const lc_top_view *view) {
    yajl_gen json = start_view(stream, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_top_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self.value, row->total);
        lc_json_number_field(json, "margin", row->margin);
        lc_json_number_field(json, "samples", (double)row->self.samples);
        lc_json_text_field(json, "mostly_in", row->mostly_in);
        if (row->label.has_rank) lc_json_number_field(json, "rank", row->label.rank);
        if (lc_has_rank_stats(view->selection, view->by)) put_rank_stats(json, view->selection, &row->rank_stats);
        put_side_metrics(json, &view->side_metrics, row->side_metrics);
        put_causes(json, &row->causes);
        yajl_gen_map_close(json);
    }
    lc_json_end_view(json, stream);
}

static void put_change(yajl_gen json, const lc_change *change) {
    lc_json_number_field(json, "old", change->cost[LC_OLD]);
    lc_json_number_field(json, "new", change->cost[LC_NEW]);
    yajl_gen_bool(lc_json_key(json, "significant"), change->significant);
}

static void put_total_change(yajl_gen json, const lc_change *change) {
    yajl_gen_map_open(lc_json_key(json, "total"));
    put_change(json, change);
    yajl_gen_map_close(json);
}

void lc_json_diff(FILE *stream, const lc_diff_view *view) {
    yajl_gen json = lc_json_start_document(stream);
    lc_json_text_field(json, "metric", view->diff->runs[LC_NEW].costs.metric);
    lc_json_text_field(json, "unit", view->diff->runs[LC_NEW].costs.unit);
    put_total_change(json, &view->diff->total);
    yajl_gen_array_open(lc_json_key(json, "rows"));
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_diff_row *row = &view->rows.items[i];
        start_label(json, &row->label);
        lc_json_known_field(json, "old_line", row->old_line);
        lc_json_text_field(json, "source", row->label.source);
        lc_json_text_field(json, "old_source", row->old_source);
        put_change(json, &row->self);
        put_total_change(json, &row->total);
        yajl_gen_map_close(json);
    }
    lc_json_end_view(json, stream);
}

static void put_call_rows(yajl_gen json, const lc_call_rows *rows) {
    for (const lc_call_row *row = rows->items; row < rows->items + rows->count; row++) {
        start_row(json, &row->label, NAN, row->cost.value);
        put_causes(json, &row->causes);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void lc_json_callers(FILE *stream, const lc_callers_view *view) {
    yajl_gen json = start_view(stream, view->selection, "callers");
    put_call_rows(json, &view->callers);
    yajl_gen_array_open(lc_json_key(json, "callees"));
    put_call_rows(json, &view->callees);
    lc_json_number_field(json, "matched", view->total.value);
    lc_json_end_document(json, stream);
}

void lc_json_outline(FILE *stream, const lc_outline_view *view) {
    yajl_gen json = start_view(stream, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_outline_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self, row->total);
        lc_json_number_field(json, "depth", row->depth);
        lc_json_known_field(json, "recursion", row->recursion);
        lc_json_number_field(json, "chain_length", row->chain_length);
        lc_json_text_field(json, "chain_end", row->chain_end);
        put_causes(json, &row->causes);
        yajl_gen_map_close(json);
    }
    lc_json_end_view(json, stream);
}

static void put_listing(yajl_gen json, const lc_listing_view *view, const lc_listing *file) {
    yajl_gen_map_open(json);
    lc_json_text_field(json, "file", file->path);
    lc_json_text_field(json, "origin", lc_text_origin_name(file->origin));
    lc_json_number_field(json, "self", file->self);
    yajl_gen_array_open(lc_json_key(json, "lines"));
    for (size_t i = 0; i < file->lines.count; i++) {
        const lc_listing_line *line = &file->lines.items[i];
        yajl_gen_map_open(json);
        lc_json_number_field(json, "line", line->number);
        lc_json_text_field(json, "text", line->text);
        lc_json_number_field(json, "self", line->self);
        lc_json_number_field(json, "total", line->total);
        if (view->selection->rank_count && line->sampled) put_rank_stats(json, view->selection, &line->rank_stats);
        put_side_metrics(json, &view->side_metrics, line->side_metrics);
        put_causes(json, &line->causes);
        put_findings(json, line->findings);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

void lc_json_listing(FILE *stream, const lc_listing_view *view) {
    yajl_gen json = start_view(stream, view->selection, "files");
    for (size_t i = 0; i < view->files.count; i++) put_listing(json, view, &view->files.items[i]);
    lc_json_end_view(json, stream);
}
