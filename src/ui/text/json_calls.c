/* The invocations of a zone, a tracked call or a kernel. */
#include <math.h>

#include "ui/text/json.h"

static void put_call_figures(yajl_gen json, const lc_call_figures *figures) {
    lc_json_number_field(json, "count", (double)figures->count);
    lc_json_number_field(json, "total", figures->total);
    lc_json_number_field(json, "median", figures->median);
    lc_json_number_field(json, "p99", figures->p99);
    lc_json_number_field(json, "longest", figures->longest);
    lc_json_number_field(json, "growth", figures->growth.verdict == LC_GROWTH_FITTED ? figures->growth.exponent : NAN);
}

static void put_invocation(yajl_gen json, const lc_profile *profile, const lc_invocation *call) {
    const lc_span *span = call->span;
    const lc_context *context = &profile->contexts.items[span->context];
    yajl_gen_map_open(json);
    lc_json_string_field(json, "name", profile, lc_context_kind(profile, span->context)->name);
    lc_json_number_field(json, "start", (double)span->start);
    lc_json_number_field(json, "size", span->flags & LC_SPAN_HAS_SIZE ? span->size : NAN);
    lc_json_number_field(json, "cpu", call->cpu);
    lc_json_number_field(json, "gpu", call->gpu);
    lc_json_string_field(json, "text", profile, span->text);
    lc_json_number_field(json, "color",
                         span->flags & LC_SPAN_HAS_COLOR ? (double)(span->flags % LC_SPAN_HAS_COLOR) : NAN);
    lc_json_string_field(json, "thread", profile, profile->threads.items[context->thread].name);
    lc_json_known_field(json, "task", context->task);
    yajl_gen_bool(lc_json_key(json, "left_open"), (span->flags & LC_SPAN_LEFT_OPEN) != 0);
    yajl_gen_map_close(json);
}

void lc_json_calls(FILE *stream, const lc_profile *profile, const lc_invocations *found) {
    yajl_gen json = lc_json_start_document(stream);
    put_call_figures(json, &found->figures);
    yajl_gen_bool(lc_json_key(json, "approximate"), false);
    yajl_gen_array_open(lc_json_key(json, "kinds"));
    for (size_t i = 0; i < found->kinds.count; i++) {
        const lc_call_kind *kind = &found->kinds.items[i];
        const lc_function *function = lc_frame_function(profile, kind->frame);
        yajl_gen_map_open(json);
        lc_json_string_field(json, "name", profile, function->name);
        lc_json_string_field(json, "module", profile, function->module);
        lc_json_string_field(json, "file", profile, profile->frames.items[kind->frame].file);
        lc_json_known_field(json, "line", profile->frames.items[kind->frame].line);
        yajl_gen_bool(lc_json_key(json, "launched"), kind->launched);
        put_call_figures(json, &kind->figures);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_array_open(lc_json_key(json, "first"));
    for (size_t i = 0; i < found->first.count; i++) put_invocation(json, profile, &found->first.items[i]);
    yajl_gen_array_close(json);
    yajl_gen_array_open(lc_json_key(json, "points"));
    for (size_t i = 0; i < found->points.count; i++) {
        yajl_gen_array_open(json);
        lc_json_figure(json, found->points.items[i].size);
        lc_json_figure(json, found->points.items[i].time);
        yajl_gen_array_close(json);
    }
    lc_json_end_view(json, stream);
}
