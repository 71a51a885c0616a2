#include "ui/text/json.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "view/utf8.h"

static void write_bytes(void *stream, const char *bytes, size_t length) {
    (void)fwrite(bytes, 1, length, stream);
}

static yajl_gen start_document(FILE *stream) {
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, write_bytes, stream);
    yajl_gen_map_open(json);
    return json;
}

static void end_document(yajl_gen json, FILE *stream) {
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    (void)fputc('\n', stream);
}

/* yajl escapes the control characters of ASCII, and would pass on the others, and bytes that are not UTF-8. */
void lc_json_valid_text(yajl_gen json, const char *text) {
    lc_buffer valid = {0};
    while (*text) {
        const char *start = text;
        uint32_t code = lc_utf8_next(&text);
        if (code == LC_BAD_CHARACTER || (code >= 0x7f && lc_is_control(code)))
            lc_buffer_add_text(&valid, "\xef\xbf\xbd");
        else
            lc_buffer_add(&valid, start, (size_t)(text - start));
    }
    yajl_gen_string(json, (const unsigned char *)lc_buffer_text(&valid), valid.count);
    LC_ARRAY_FREE(valid);
}

static yajl_gen key(yajl_gen json, const char *name) {
    yajl_gen_string(json, (const unsigned char *)name, strlen(name));
    return json;
}

static void text_field(yajl_gen json, const char *name, const char *text) {
    key(json, name);
    if (text)
        lc_json_valid_text(json, text);
    else
        yajl_gen_null(json);
}

static void string_field(yajl_gen json, const char *name, const lc_profile *profile, lc_string id) {
    text_field(json, name, id ? lc_profile_text(profile, id) : NULL);
}

static void put_number(yajl_gen json, double number) {
    if (!isfinite(number))
        yajl_gen_null(json);
    else if (number == floor(number) && fabs(number) < 9e18)
        yajl_gen_integer(json, (long long)number);
    else
        yajl_gen_double(json, number);
}

static void number_field(yajl_gen json, const char *name, double number) {
    put_number(key(json, name), number);
}

/* For figures whose 0 means "not known". */
static void known_field(yajl_gen json, const char *name, double number) {
    number_field(json, name, number == 0 ? NAN : number);
}

static void put_causes(yajl_gen json, const lc_causes *causes) {
    yajl_gen_map_open(key(json, "causes"));
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        if (causes->of[cause] != 0) number_field(json, lc_words_for((lc_cause)cause)->name, causes->of[cause]);
    yajl_gen_map_close(json);
}

static void put_findings(yajl_gen json, lc_line_findings findings) {
    yajl_gen_array_open(key(json, "findings"));
    for (size_t i = 0; i < findings.count; i++) {
        yajl_gen_map_open(json);
        text_field(json, "kind", findings.items[i].kind);
        text_field(json, "message", findings.items[i].message);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_beside(yajl_gen json, const lc_beside *beside, const double *values) {
    if (!beside->count) return;
    yajl_gen_map_open(key(json, "beside"));
    for (size_t i = 0; i < beside->count; i++) number_field(json, beside->items[i].metric, values[i]);
    yajl_gen_map_close(json);
}

static yajl_gen start_view(FILE *stream, const lc_selection *selection, const char *list) {
    yajl_gen json = start_document(stream);
    text_field(json, "metric", selection->metric);
    text_field(json, "unit", selection->unit);
    yajl_gen_bool(key(json, "estimated"), selection->estimated);
    number_field(json, "total", selection->cost.value);
    number_field(json, "samples", (double)selection->cost.samples);
    put_causes(json, &selection->causes);
    number_field(json, "idle", selection->idle);
    yajl_gen_array_open(key(json, list));
    return json;
}

static void end_view(yajl_gen json, FILE *stream) {
    yajl_gen_array_close(json);
    end_document(json, stream);
}

static void start_label(yajl_gen json, const lc_label *label) {
    yajl_gen_map_open(json);
    text_field(json, "name", label->name);
    text_field(json, "function", label->function);
    text_field(json, "signature", label->signature);
    text_field(json, "file", label->file);
    known_field(json, "line", label->line);
    text_field(json, "module", label->module);
}

static void start_row(yajl_gen json, const lc_label *label, double self, double total) {
    start_label(json, label);
    number_field(json, "self", self);
    number_field(json, "total", total);
    put_findings(json, label->findings);
}

static void put_spread(yajl_gen json, const lc_selection *selection, const lc_spread *spread) {
    yajl_gen_map_open(key(json, "ranks"));
    number_field(json, "count", selection->rank_count);
    number_field(json, "min", spread->min);
    number_field(json, "mean", spread->mean);
    number_field(json, "max", spread->max);
    number_field(json, "slowest", spread->slowest < 0 ? NAN : (double)spread->slowest);
    yajl_gen_map_close(json);
}

void lc_json_top(FILE *stream, const lc_top_view *view) {
    yajl_gen json = start_view(stream, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_top_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self.value, row->total);
        number_field(json, "samples", (double)row->self.samples);
        text_field(json, "mostly_in", row->mostly_in);
        if (row->label.has_rank) number_field(json, "rank", row->label.rank);
        if (lc_has_spread(view->selection, view->by)) put_spread(json, view->selection, &row->spread);
        put_beside(json, &view->beside, row->beside);
        put_causes(json, &row->causes);
        yajl_gen_map_close(json);
    }
    end_view(json, stream);
}

static void put_change(yajl_gen json, const lc_change *change) {
    number_field(json, "old", change->cost[LC_OLD]);
    number_field(json, "new", change->cost[LC_NEW]);
    yajl_gen_bool(key(json, "significant"), change->significant);
}

static void put_total_change(yajl_gen json, const lc_change *change) {
    yajl_gen_map_open(key(json, "total"));
    put_change(json, change);
    yajl_gen_map_close(json);
}

void lc_json_diff(FILE *stream, const lc_diff_view *view) {
    yajl_gen json = start_document(stream);
    text_field(json, "metric", view->diff->runs[LC_NEW].costs.metric);
    text_field(json, "unit", view->diff->runs[LC_NEW].costs.unit);
    put_total_change(json, &view->diff->total);
    yajl_gen_array_open(key(json, "rows"));
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_diff_row *row = &view->rows.items[i];
        start_label(json, &row->label);
        known_field(json, "old_line", row->old_line);
        text_field(json, "source", row->label.source);
        text_field(json, "old_source", row->old_source);
        put_change(json, &row->self);
        put_total_change(json, &row->total);
        yajl_gen_map_close(json);
    }
    end_view(json, stream);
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
    yajl_gen_array_open(key(json, "callees"));
    put_call_rows(json, &view->callees);
    number_field(json, "matched", view->total.value);
    end_document(json, stream);
}

void lc_json_outline(FILE *stream, const lc_outline_view *view) {
    yajl_gen json = start_view(stream, view->selection, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_outline_row *row = &view->rows.items[i];
        start_row(json, &row->label, row->self, row->total);
        number_field(json, "depth", row->depth);
        known_field(json, "recursion", row->recursion);
        number_field(json, "chain_length", row->chain_length);
        text_field(json, "chain_end", row->chain_end);
        put_causes(json, &row->causes);
        yajl_gen_map_close(json);
    }
    end_view(json, stream);
}

static void put_listing(yajl_gen json, const lc_listing_view *view, const lc_listing *file) {
    yajl_gen_map_open(json);
    text_field(json, "file", file->path);
    text_field(json, "origin", lc_text_origin_name(file->origin));
    number_field(json, "self", file->self);
    yajl_gen_array_open(key(json, "lines"));
    for (size_t i = 0; i < file->lines.count; i++) {
        const lc_listing_line *line = &file->lines.items[i];
        yajl_gen_map_open(json);
        number_field(json, "line", line->number);
        text_field(json, "text", line->text);
        number_field(json, "self", line->self);
        number_field(json, "total", line->total);
        if (view->selection->rank_count && line->sampled) put_spread(json, view->selection, &line->spread);
        put_beside(json, &view->beside, line->beside);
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
    end_view(json, stream);
}

static void put_metrics(yajl_gen json, const lc_profile *profile, const lc_quality *quality) {
    yajl_gen_array_open(key(json, "metrics"));
    for (size_t i = 0; i < profile->metrics.count; i++) {
        yajl_gen_map_open(json);
        string_field(json, "name", profile, profile->metrics.items[i].name);
        string_field(json, "unit", profile, profile->metrics.items[i].unit);
        number_field(json, "total", quality->metric_totals[i]);
        yajl_gen_bool(key(json, "estimated"), (profile->metrics.items[i].flags & LC_METRIC_ESTIMATED) != 0);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_call_figures(yajl_gen json, const lc_call_figures *figures) {
    number_field(json, "count", (double)figures->count);
    number_field(json, "total", figures->total);
    number_field(json, "median", figures->median);
    number_field(json, "p99", figures->p99);
    number_field(json, "longest", figures->longest);
    number_field(json, "growth", figures->growth.verdict == LC_GROWTH_FITTED ? figures->growth.exponent : NAN);
}

static void put_invocation(yajl_gen json, const lc_profile *profile, const lc_invocation *call) {
    const lc_span *span = call->span;
    const lc_context *context = &profile->contexts.items[span->context];
    yajl_gen_map_open(json);
    string_field(json, "name", profile, lc_context_kind(profile, span->context)->name);
    number_field(json, "start", (double)span->start);
    number_field(json, "size", span->flags & LC_SPAN_HAS_SIZE ? span->size : NAN);
    number_field(json, "cpu", call->cpu);
    number_field(json, "gpu", call->gpu);
    string_field(json, "text", profile, span->text);
    number_field(json, "color", span->flags & LC_SPAN_HAS_COLOR ? (double)(span->flags % LC_SPAN_HAS_COLOR) : NAN);
    string_field(json, "thread", profile, profile->threads.items[context->thread].name);
    known_field(json, "task", context->task);
    yajl_gen_bool(key(json, "left_open"), (span->flags & LC_SPAN_LEFT_OPEN) != 0);
    yajl_gen_map_close(json);
}

void lc_json_calls(FILE *stream, const lc_profile *profile, const lc_invocations *found) {
    yajl_gen json = start_document(stream);
    put_call_figures(json, &found->figures);
    yajl_gen_bool(key(json, "approximate"), found->approximate);
    yajl_gen_array_open(key(json, "kinds"));
    for (size_t i = 0; i < found->kinds.count; i++) {
        const lc_call_kind *kind = &found->kinds.items[i];
        const lc_function *function = lc_frame_function(profile, kind->frame);
        yajl_gen_map_open(json);
        string_field(json, "name", profile, function->name);
        string_field(json, "module", profile, function->module);
        string_field(json, "file", profile, profile->frames.items[kind->frame].file);
        known_field(json, "line", profile->frames.items[kind->frame].line);
        yajl_gen_bool(key(json, "launched"), kind->launched);
        put_call_figures(json, &kind->figures);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_array_open(key(json, "first"));
    for (size_t i = 0; i < found->first.count; i++) put_invocation(json, profile, &found->first.items[i]);
    yajl_gen_array_close(json);
    yajl_gen_array_open(key(json, "points"));
    for (size_t i = 0; i < found->points.count; i++) {
        yajl_gen_array_open(json);
        put_number(json, found->points.items[i].size);
        put_number(json, found->points.items[i].time);
        yajl_gen_array_close(json);
    }
    end_view(json, stream);
}

static void put_heap(yajl_gen json, const lc_activity *heap) {
    key(json, "heap");
    if (!heap->slices.count) {
        yajl_gen_null(json);
        return;
    }
    yajl_gen_map_open(json);
    number_field(json, "from_ns", (double)heap->from);
    number_field(json, "to_ns", (double)heap->to);
    yajl_gen_bool(key(json, "estimated"), heap->estimated);
    yajl_gen_array_open(key(json, "bytes"));
    for (size_t i = 0; i < heap->slices.count; i++) put_number(json, heap->slices.items[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void put_processes(yajl_gen json, const lc_profile *profile) {
    yajl_gen_array_open(key(json, "processes"));
    for (size_t id = 1; id < profile->processes.count; id++) {
        const lc_process *process = &profile->processes.items[id];
        yajl_gen_map_open(json);
        known_field(json, "pid", process->pid);
        string_field(json, "name", profile, process->name);
        string_field(json, "command", profile, process->command);
        string_field(json, "host", profile, process->host);
        number_field(json, "rank", process->rank < 0 ? NAN : (double)process->rank);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_threads(yajl_gen json, const lc_profile *profile) {
    yajl_gen_array_open(key(json, "threads"));
    for (size_t id = 1; id < profile->threads.count; id++) {
        const lc_thread *thread = &profile->threads.items[id];
        yajl_gen_map_open(json);
        known_field(json, "tid", thread->tid);
        known_field(json, "pid", profile->processes.items[thread->process].pid);
        string_field(json, "name", profile, thread->name);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void lc_json_info(FILE *stream, const lc_profile *profile, const lc_quality *quality, const lc_activity *heap) {
    const lc_info *info = &profile->info;
    yajl_gen json = start_document(stream);
    string_field(json, "command", profile, info->command);
    string_field(json, "directory", profile, info->directory);
    string_field(json, "host", profile, info->host);
    string_field(json, "engine", profile, info->engine);
    yajl_gen_bool(key(json, "complete"), info->complete);
    number_field(json, "samples", (double)quality->samples);
    number_field(json, "spans", (double)lc_span_count(&profile->samples));
    number_field(json, "lost", (double)info->lost);
    number_field(json, "truncated", (double)quality->truncated);
    known_field(json, "rate_hz", quality->rate);
    known_field(json, "asked_rate_hz", info->asked_rate);
    known_field(json, "duration_ns", (double)info->duration);
    known_field(json, "cpu_time_ns", (double)info->cpu_time);
    number_field(json, "uncovered_cpu_ns", info->cpu_time ? quality->uncovered_cpu : NAN);
    put_metrics(json, profile, quality);
    put_heap(json, heap);
    put_processes(json, profile);
    put_threads(json, profile);
    yajl_gen_array_open(key(json, "notes"));
    for (size_t i = 0; i < profile->notes.count; i++)
        lc_json_valid_text(json, lc_profile_text(profile, profile->notes.items[i]));
    end_view(json, stream);
}
