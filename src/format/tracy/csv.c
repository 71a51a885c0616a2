/* A row is `name,file,line,start,duration,thread,text`, and the rows come grouped by zone. Nothing is quoted: a name
   may hold the separator, and a text may go on over several lines. */
#include "base/buffer.h"
#include "base/map.h"
#include "format/common/intervals.h"
#include "format/common/text.h"
#include "format/trace/unnested.h"
#include "format/tracy/tracy.h"

typedef struct {
    uint32_t number; /* Tracy's own, and not the system's */
    LC_ARRAY(lc_timed_event) events;
    LC_ARRAY(lc_span) details; /* by event, as far as the last that has any */
} thread;

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    char separator[8];
    LC_ARRAY(thread) threads;
    lc_map thread_by_number; /* an index, plus one */
    /* Of the last row. */
    lc_text zone; /* its name and its file */
    uint32_t line, thread;
    lc_frame_id frame;
    lc_buffer text;
    bool may_continue;
} reader;

/* Leaves the columns after `src_line`. */
static bool take_header(lc_text *line, char separator[8]) {
    const char *file = lc_take_prefix(line, "name") ? lc_text_find(*line, "src_file") : NULL;
    if (!file || file == line->text || file - line->text >= 8) return false;
    memset(separator, 0, 8);
    memcpy(separator, line->text, (size_t)(file - line->text));
    *line = lc_text_after(*line, file + strlen("src_file") - 1);
    return *separator && lc_take_prefix(line, separator) && lc_take_prefix(line, "src_line") &&
           lc_take_prefix(line, separator);
}

bool lc_is_tracy_csv(const void *bytes, size_t length) {
    lc_line_reader lines = lc_lines_in(bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE));
    lc_text line;
    return lc_next_line(&lines, &line) && take_header(&line, (char[8]){0});
}

static bool read_header(reader *in, lc_error *error) {
    lc_text line;
    if (!lc_next_line(&in->lines, &line) || !take_header(&line, in->separator))
        return lc_fail(error, "it does not start with the columns that tracy-csvexport writes");
    if (!lc_take_prefix(&line, "ns_since_start"))
        return lc_fail(error, "it has only each zone's sum, and not how they nest. Export with tracy-csvexport -u");
    return lc_text_find(line, "thread") ||
           lc_fail(error, "it does not tell a zone's thread. Export with the tracy-csvexport of Tracy 0.10 or later");
}

/* A ZoneValue is a line of the text, such as `255 [0xff]`. */
static void add_text(reader *in, lc_text line) {
    thread *of = &in->threads.items[in->thread];
    LC_EXTEND(of->details, of->events.count);
    lc_text rest = line;
    uint64_t value, same;
    if (lc_take_digits(&rest, 10, &value) && lc_take_prefix(&rest, " [0x") && lc_take_digits(&rest, 16, &same) &&
        lc_text_is(rest, "]") && same == value) {
        lc_span_set_size(&LC_LAST(of->details), (double)value);
        return;
    }
    if (in->text.count) LC_PUSH(in->text, '\n');
    lc_buffer_add(&in->text, line.text, line.length);
}

static void end_row(reader *in) {
    if (in->text.count)
        LC_LAST(in->threads.items[in->thread].details).text =
            lc_import_text(in->profile, (lc_text){in->text.items, in->text.count});
    in->text.count = 0;
    in->may_continue = false;
}

static void turn_to_thread(reader *in, uint32_t number) {
    uint32_t *known = lc_map_at(&in->thread_by_number, number);
    if (!*known) {
        LC_PUSH(in->threads, (thread){.number = number});
        *known = (uint32_t)in->threads.count;
    }
    in->thread = *known - 1;
}

enum { LINE, START, DURATION, THREAD, NUMBERS };

static bool take_numbers(const reader *in, lc_text *rest, int64_t numbers[NUMBERS]) {
    for (size_t i = 0; i < NUMBERS; i++) {
        uint64_t number;
        if (!lc_take_prefix(rest, in->separator)) return false;
        /* Zones on different processors may be timed out of order. */
        bool is_negative = (i == START || i == DURATION) && lc_take_prefix(rest, "-");
        if (!lc_take_digits(rest, 10, &number) || number >= LC_LATEST_SPAN / 2) return false;
        numbers[i] = is_negative ? 0 : (int64_t)number;
    }
    return !rest->length || lc_take_prefix(rest, in->separator);
}

/* The file is the field before the first run of numbers, and the name is all that comes before that. */
static bool read_zone(reader *in, lc_text row) {
    const char *name_end = lc_text_find(row, in->separator), *file_end = NULL;
    int64_t numbers[NUMBERS];
    lc_import_place place = {0};
    lc_text rest;
    for (; name_end; name_end = file_end) {
        lc_text after = lc_text_after(row, name_end + strlen(in->separator) - 1);
        if (!(file_end = lc_text_find(after, in->separator))) return false;
        place = (lc_import_place){.name = lc_text_before(row, name_end), .file = lc_text_before(after, file_end)};
        rest = lc_text_from(after, place.file.length);
        if (take_numbers(in, &rest, numbers)) break;
    }
    if (!name_end) return false;
    end_row(in);
    place.line = numbers[LINE] <= INT32_MAX ? (uint32_t)numbers[LINE] : 0;
    if (!in->frame || place.line != in->line || !lc_text_equals(in->zone, lc_text_before(row, file_end)))
        in->frame = lc_import_frame(in->profile, place);
    in->zone = lc_text_before(row, file_end);
    in->line = place.line;
    turn_to_thread(in, (uint32_t)numbers[THREAD]);
    thread *of = &in->threads.items[in->thread];
    lc_timed_event event = {numbers[START], numbers[START] + numbers[DURATION], (int64_t)of->events.count, in->frame,
                            LC_EVENT_WHOLE};
    LC_PUSH(of->events, event);
    if ((in->may_continue = rest.length)) add_text(in, rest);
    return true;
}

/* With --plot, a point is `name,,,time,,,value`. */
static bool read_point(reader *in, lc_text row) {
    char gap[3 * sizeof in->separator];
    stpcpy(stpcpy(stpcpy(gap, in->separator), in->separator), in->separator);
    const char *name_end = lc_text_find(row, gap);
    if (!name_end) return false;
    lc_text rest = lc_text_after(row, name_end + strlen(gap) - 1);
    uint64_t time;
    double value;
    if (!lc_take_digits(&rest, 10, &time) || !lc_take_prefix(&rest, gap) || !lc_parse_real(rest, &value)) return false;
    end_row(in);
    lc_profile *profile = in->profile;
    lc_function plot = {.name = lc_import_text(profile, lc_text_before(row, name_end)),
                        .module = lc_profile_intern(profile, "PLOT"),
                        .flags = LC_FUNCTION_ZONE | LC_FUNCTION_PLOT};
    lc_frame_id kind = lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, plot)});
    lc_span span = {.start = (int64_t)LC_MIN(time, (uint64_t)LC_LATEST_SPAN)};
    lc_span_set_size(&span, value);
    lc_trace_add_span(profile, 0, lc_profile_add_stack(profile, 0, kind), span);
    return true;
}

static void add_thread(lc_profile *profile, thread *from, lc_metric_id metric, lc_nesting_faults *faults) {
    char *name = lc_format("thread %u", from->number);
    lc_context_id context = lc_import_thread(profile, 0, from->number, lc_text_of(name));
    free(name);
    lc_intervals intervals = lc_nest_events(profile, from->events.items, from->events.count, faults);
    lc_sample_intervals(profile, &intervals, context, metric);
    for (size_t i = 0; i < intervals.count; i++) {
        const lc_timed_event *event = &from->events.items[i];
        size_t order = (size_t)llabs(event->order);
        lc_span span = order < from->details.count ? from->details.items[order] : (lc_span){0};
        span.start = event->start;
        span.duration = event->end - event->start;
        lc_trace_add_span(profile, context, intervals.items[i].stack, span);
    }
    LC_ARRAY_FREE(intervals);
    LC_ARRAY_FREE(from->events);
    LC_ARRAY_FREE(from->details);
}

bool lc_read_tracy_csv(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    reader in = {.profile = profile, .lines = lc_lines_in(bytes, length)};
    lc_metric_id metric;
    if (!read_header(&in, error) || !lc_import_metric(profile, "time", "us", &metric, error)) return false;
    profile->metrics.items[metric].flags |= LC_METRIC_EXACT;
    for (lc_text line; lc_next_line(&in.lines, &line);) {
        if (read_zone(&in, line) || read_point(&in, line)) continue;
        if (in.may_continue)
            add_text(&in, line);
        else
            lc_skip_line(&in.lines);
    }
    end_row(&in);
    lc_nesting_faults faults = {0};
    for (size_t i = 0; i < in.threads.count; i++) add_thread(profile, &in.threads.items[i], metric, &faults);
    if (faults.overlapping)
        lc_profile_add_note(
            profile, "Zones that overlap without nesting: %zu. If tracy-csvexport had --self, export without it.",
            faults.overlapping);
    lc_report_skipped_lines(profile, &in.lines, "tracy-csvexport", "a zone or a point of a plot");
    LC_ARRAY_FREE(in.threads);
    LC_ARRAY_FREE(in.text);
    lc_map_free(&in.thread_by_number);
    return lc_span_count(&profile->samples) ||
           lc_fail(error, "it has no zone that ended, and tracy-csvexport does not give Tracy's stack samples");
}
