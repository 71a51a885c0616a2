#include "format/trace/span_writer.h"

#include <inttypes.h>

static const struct {
    const char *word;
    uint32_t flag;
} words[] = {{"mark", LC_FUNCTION_MARK},
             {"gpu", LC_FUNCTION_ON_GPU},
             {"call", LC_FUNCTION_TIMED_CALL},
             {"zone", LC_FUNCTION_ZONE}};

static const char *span_word(uint32_t flags) {
    size_t i = 0;
    while (i + 1 < LC_COUNT_OF(words) && !(flags & words[i].flag)) i++;
    return words[i].word;
}

uint32_t lc_trace_span_flags(const char *word) {
    for (size_t i = 0; i < LC_COUNT_OF(words); i++)
        if (strcmp(word, words[i].word) == 0) return words[i].flag | LC_FUNCTION_ZONE;
    return 0;
}

static void put_microseconds(yajl_gen json, const char *name, int64_t time) {
    char digits[32];
    int length =
        snprintf(digits, sizeof digits, "%s%lld.%03lld", time < 0 ? "-" : "", llabs(time) / 1000, llabs(time) % 1000);
    yajl_gen_number(lc_json_key(json, name), digits, (size_t)length);
}

/* A text of several lines keeps them. */
static void put_lines(yajl_gen json, const char *name, const char *text) {
    lc_buffer printable = {0};
    char *copy = lc_format("%s", text);
    for (char *rest = copy; rest;) {
        lc_add_printable(&printable, strsep(&rest, "\n"));
        if (rest) lc_buffer_add_text(&printable, "\n");
    }
    lc_json_put_text(json, name, lc_buffer_text(&printable));
    LC_ARRAY_FREE(printable);
    free(copy);
}

static void start_event(const lc_trace_lane *lane, const char *phase, const lc_span *span, int64_t time) {
    const lc_function *kind = lc_context_kind(lane->out->selection->profile, span->context);
    yajl_gen_map_open(lane->json);
    lc_json_put_text(lane->json, "ph", phase);
    lc_json_put_text(lane->json, "name", lc_export_text(lane->out, kind->name));
    lc_json_put_text(lane->json, "cat", kind->module ? lc_export_text(lane->out, kind->module) : "zone");
    yajl_gen_integer(lc_json_key(lane->json, "pid"), lane->pid);
    yajl_gen_integer(lc_json_key(lane->json, "tid"), lane->tid);
    put_microseconds(lane->json, "ts", time);
}

static void end_with_arguments(const lc_trace_lane *lane, const lc_span *span) {
    const lc_profile *profile = lane->out->selection->profile;
    lc_frame place = profile->frames.items[lc_span_place(lane->out->selection, span)];
    yajl_gen json = lane->json;
    yajl_gen_map_open(lc_json_key(json, "args"));
    lc_json_put_text(json, "span", span_word(lc_context_kind(profile, span->context)->flags));
    if (place.file) lc_json_put_text(json, "file", lc_export_text(lane->out, place.file));
    if (place.line) yajl_gen_integer(lc_json_key(json, "line"), place.line);
    if (span->text) put_lines(json, "text", lc_profile_text(profile, span->text));
    if (span->flags & LC_SPAN_HAS_SIZE) lc_json_put_number(lc_json_key(json, "size"), span->size);
    if (span->flags & LC_SPAN_HAS_COLOR) {
        char color[8];
        (void)snprintf(color, sizeof color, "#%06" PRIx32, span->flags % LC_SPAN_HAS_COLOR);
        lc_json_put_text(json, "color", color);
    }
    if (span->flags & LC_SPAN_LEFT_OPEN) lc_json_put_text(json, "left_open", "yes");
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

static void put_point(const lc_trace_lane *lane, const lc_span *span) {
    start_event(lane, "C", span, span->start);
    yajl_gen_map_open(lc_json_key(lane->json, "args"));
    lc_json_put_number(lc_json_key(lane->json, "value"), span->size);
    yajl_gen_map_close(lane->json);
    yajl_gen_map_close(lane->json);
}

static void put_range(const lc_trace_lane *lane, const lc_span *span, uint32_t id) {
    start_event(lane, "b", span, span->start);
    yajl_gen_integer(lc_json_key(lane->json, "id"), id);
    end_with_arguments(lane, span);
    start_event(lane, "e", span, lc_span_end(span));
    yajl_gen_integer(lc_json_key(lane->json, "id"), id);
    yajl_gen_map_close(lane->json);
}

void lc_write_trace_spans(const lc_trace_lane *lane, const lc_span_track *track) {
    const lc_span_filter *filter = &lane->out->selection->spans;
    LC_ARRAY(int64_t) ends = {0};
    for (size_t i = 0; i < track->spans.count; i++) {
        const lc_span *span = &filter->profile->samples.spans.items[track->spans.items[i]];
        if (!lc_span_reaches_into_time(filter, span)) continue;
        while (ends.count && LC_LAST(ends) <= span->start) ends.count--;
        if (track->role == LC_TRACK_PLOT) {
            put_point(lane, span);
        } else if (track->role == LC_TRACK_MARKS && !span->duration) {
            start_event(lane, "i", span, span->start);
            lc_json_put_text(lane->json, "s", "t");
            end_with_arguments(lane, span);
        } else if (ends.count && LC_LAST(ends) < lc_span_end(span)) {
            put_range(lane, span, track->spans.items[i]);
        } else {
            LC_PUSH(ends, lc_span_end(span));
            start_event(lane, "X", span, span->start);
            put_microseconds(lane->json, "dur", span->duration);
            end_with_arguments(lane, span);
        }
    }
    LC_ARRAY_FREE(ends);
}
