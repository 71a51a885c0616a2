#include "format/trace/events.h"

#include "format/common/json.h"
#include "format/common/text.h"
#include "format/v8/chunks.h"

// clang-format off
enum {
    TOP = 1, BARE_EVENTS, EVENTS, EVENT, PHASE, NAME, PID, TID, TIME, DURATION, THREAD_DURATION, ARGS, ARG_NAME,
    ARG_FILE, ARG_LINE, SAMPLES, SAMPLE, WEIGHT, LINK, STACK_FRAMES, STACK_FRAME, OTHER_DATA, METRIC, UNIT,
    CATEGORY, ID, SCOPED_ID, ARGUMENT,
};
// clang-format on

static const lc_json_rule rules[] = {
    {EVENT, "ph", LC_JSON_TEXT, PHASE},
    {EVENT, "name", LC_JSON_TEXT, NAME},
    {EVENT, "pid", LC_JSON_TEXT, PID},
    {EVENT, "tid", LC_JSON_TEXT, TID},
    {EVENT, "ts", LC_JSON_NUMBER, TIME},
    {EVENT, "dur", LC_JSON_NUMBER, DURATION},
    {EVENT, "tdur", LC_JSON_NUMBER, THREAD_DURATION},
    {EVENT, "args", LC_JSON_OBJECT, ARGS},
    {ARGS, "name", LC_JSON_TEXT, ARG_NAME},
    {ARGS, "file", LC_JSON_TEXT, ARG_FILE},
    {ARGS, "line", LC_JSON_TEXT, ARG_LINE},
    {ARGS, "*", LC_JSON_TEXT, ARGUMENT},
    {EVENT, "cat", LC_JSON_TEXT, CATEGORY},
    {EVENT, "id", LC_JSON_TEXT, ID},
    {EVENT, "id2", LC_JSON_OBJECT, SCOPED_ID},
    {SCOPED_ID, "*", LC_JSON_TEXT, ID},
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
    {LC_JSON_ROOT, NULL, LC_JSON_ARRAY, BARE_EVENTS},
    {TOP, "traceEvents", LC_JSON_ARRAY, EVENTS},
    {EVENTS, NULL, LC_JSON_OBJECT, EVENT},
    {BARE_EVENTS, NULL, LC_JSON_OBJECT, EVENT},
    {TOP, "samples", LC_JSON_ARRAY, SAMPLES},
    {SAMPLES, NULL, LC_JSON_OBJECT, SAMPLE},
    {SAMPLE, "pid", LC_JSON_TEXT, PID},
    {SAMPLE, "tid", LC_JSON_TEXT, TID},
    {SAMPLE, "ts", LC_JSON_NUMBER, TIME},
    {SAMPLE, "weight", LC_JSON_NUMBER, WEIGHT},
    {SAMPLE, "sf", LC_JSON_TEXT, LINK},
    {TOP, "stackFrames", LC_JSON_OBJECT, STACK_FRAMES},
    {STACK_FRAMES, "*", LC_JSON_OBJECT, STACK_FRAME},
    {STACK_FRAME, "name", LC_JSON_TEXT, NAME},
    {STACK_FRAME, "parent", LC_JSON_TEXT, LINK},
    /* Our export says here what it has drawn as time. */
    {TOP, "otherData", LC_JSON_OBJECT, OTHER_DATA},
    {OTHER_DATA, "metric", LC_JSON_TEXT, METRIC},
    {OTHER_DATA, "unit", LC_JSON_TEXT, UNIT},
};

/* An event, a sample or a stack frame. Its texts are among the reader's words, since most events' are of no use to the
 * profile. */
typedef struct {
    char phase;
    lc_string name, pid, tid, arg_name, file, category, id;
    uint32_t line, link, own_link;
    int64_t time, duration;
    double weight;
    bool has_time, has_duration;
} event;

typedef struct {
    lc_profile *profile;
    lc_trace_events trace;
    lc_map track_numbers, link_numbers, frames;
    event next;
    lc_trace_args details;
    bool has_v8_chunks;
} reader;

bool lc_trace_whole_number(lc_text text, uint32_t *number) {
    uint64_t whole;
    if (!lc_parse_digits(text, 10, &whole) || whole > UINT32_MAX) return false;
    *number = (uint32_t)whole;
    return true;
}

static uint32_t link_named(reader *in, const lc_json_value *id) {
    uint32_t *number = lc_map_at(&in->link_numbers, lc_json_intern(&in->trace.words, id));
    if (!*number) {
        *number = (uint32_t)in->trace.links.count;
        LC_PUSH(in->trace.links, (lc_linked_frame){0});
    }
    return *number;
}

static lc_trace_track *track_of_event(reader *in) {
    uint32_t *number = lc_map_at(&in->track_numbers, lc_pair(in->next.pid, in->next.tid));
    if (!*number) {
        LC_PUSH(in->trace.tracks, (lc_trace_track){.pid = in->next.pid, .tid = in->next.tid});
        *number = (uint32_t)in->trace.tracks.count;
    }
    return &in->trace.tracks.items[*number - 1];
}

/* VizTracer writes `name (file:line)`, with the line at which the function begins. */
static void find_place_in_name(lc_import_place *place) {
    const char *name = place->name.text, *open = strstr(name, " ("), *colon = strrchr(name, ':');
    if (!open || !colon || colon < open || !lc_ends_with(name, ")")) return;
    if (!lc_trace_whole_number((lc_text){colon + 1, strlen(colon) - 2}, &place->line)) return;
    place->file = (lc_text){open + 2, (size_t)(colon - open - 2)};
}

static lc_frame_id frame_of_event(reader *in) {
    const event *next = &in->next;
    lc_import_place place = {.name = next->name ? lc_trace_word(&in->trace, next->name) : lc_text_of("(unnamed)")};
    if (next->file) {
        place.file = lc_trace_word(&in->trace, next->file);
        place.line = next->line;
        return lc_import_frame(in->profile, place);
    }
    uint32_t *frame = lc_map_at(&in->frames, next->name);
    if (!*frame) {
        find_place_in_name(&place);
        *frame = lc_import_frame(in->profile, place);
    }
    return *frame;
}

static void take_unnested(reader *in) {
    const event *next = &in->next;
    lc_trace_track *thread = track_of_event(in);
    thread->has_unnested = true;
    lc_unnested_event unnested = {next->phase,
                                  next->name,
                                  next->category,
                                  next->id,
                                  next->file,
                                  next->line,
                                  (uint32_t)(thread - in->trace.tracks.items),
                                  next->time,
                                  LC_MAX(next->duration, 0)};
    lc_unnested_spans_take(&in->trace.unnested, in->profile, &in->trace.words, &unnested, &in->details);
    if (in->details.kind_flags) in->trace.origin = LC_MIN(in->trace.origin, next->time);
}

static void end_event(reader *in) {
    const event *next = &in->next;
    if (next->phase == 'M') {
        const char *name = lc_trace_word(&in->trace, next->name).text;
        if (strcmp(name, "thread_name") == 0) track_of_event(in)->name = next->arg_name;
        if (strcmp(name, "process_name") == 0) *lc_map_at(&in->trace.process_names, next->pid) = next->arg_name;
    }
    in->has_v8_chunks |= next->phase == 'P' && strcmp(lc_trace_word(&in->trace, next->name).text, "ProfileChunk") == 0;
    if (next->has_time && lc_is_unnested(next->phase, &in->details)) {
        take_unnested(in);
        return;
    }
    if (next->phase != 'B' && next->phase != 'E' && next->phase != 'X') return;
    if (!next->has_time) {
        in->trace.untimed++;
        return;
    }
    lc_trace_track *thread = track_of_event(in);
    lc_timed_event timed = {next->time, next->time, (int64_t)thread->events.count, 0, LC_EVENT_WHOLE};
    if (next->phase != 'E' || next->name) timed.frame = frame_of_event(in);
    if (next->phase == 'X')
        timed.end += LC_MAX(next->duration, 0);
    else
        timed.kind = next->phase == 'B' ? LC_EVENT_BEGIN : LC_EVENT_END;
    LC_PUSH(thread->events, timed);
    if (in->details.span.text || in->details.span.flags) {
        LC_EXTEND(thread->details, thread->events.count);
        LC_LAST(thread->details) = in->details.span;
    }
    in->trace.origin = LC_MIN(in->trace.origin, next->time);
}

static void end_sample(reader *in, lc_stack_id stack, double duration) {
    lc_trace_track *thread = track_of_event(in);
    LC_PUSH(thread->samples, (lc_trace_sample){in->next.time, in->next.weight, duration, in->next.link, stack});
    in->trace.origin = LC_MIN(in->trace.origin, in->next.time);
}

static void take(void *context, const lc_json_value *value) {
    reader *in = context;
    event *next = &in->next;
    lc_text text = value->text;
    switch (value->place) {
    case EVENT:
        *next = (event){0};
        in->details.span = (lc_span){0};
        in->details.counts.count = in->details.kind_flags = 0;
        break;
    case CATEGORY: next->category = lc_json_intern(&in->trace.words, value); break;
    case ID: next->id = lc_json_intern(&in->trace.words, value); break;
    case ARGUMENT:
        lc_trace_take_argument(&in->details, in->profile, &in->trace.words, value, !next->phase || next->phase == 'C');
        break;
    case PHASE: next->phase = text.length == 1 ? *text.text : 0; break;
    case NAME: next->name = lc_json_intern(&in->trace.words, value); break;
    case PID: next->pid = lc_json_intern(&in->trace.words, value); break;
    case TID: next->tid = lc_json_intern(&in->trace.words, value); break;
    case ARG_NAME: next->arg_name = lc_json_intern(&in->trace.words, value); break;
    case ARG_FILE: next->file = lc_json_intern(&in->trace.words, value); break;
    case ARG_LINE: lc_trace_whole_number(text, &next->line); break;
    case TIME: next->time = lc_json_nanoseconds(value->number * 1000), next->has_time = true; break;
    case DURATION: next->duration = lc_json_nanoseconds(value->number * 1000), next->has_duration = true; break;
    case THREAD_DURATION:
        if (!next->has_duration) next->duration = lc_json_nanoseconds(value->number * 1000);
        break;
    case -EVENT: end_event(in); break;
    case SAMPLE: *next = (event){.weight = 1}; break;
    case WEIGHT: next->weight = (double)value->number; break;
    case LINK: next->link = link_named(in, value); break;
    case -SAMPLE: end_sample(in, 0, 0); break;
    case STACK_FRAME: *next = (event){.own_link = link_named(in, value)}; break;
    case -STACK_FRAME:
        in->trace.links.items[next->own_link] = (lc_linked_frame){next->link, frame_of_event(in), 0};
        break;
    case METRIC: in->trace.metric = lc_json_intern(&in->trace.words, value); break;
    case UNIT: in->trace.unit = lc_json_intern(&in->trace.words, value); break;
    default: break;
    }
}

static void take_v8_chunks(reader *in, lc_text document, lc_error *fault) {
    lc_v8_samples found = lc_read_v8_chunks(in->profile, &in->trace.words, document, fault);
    for (size_t i = 0; i < found.count; i++) {
        lc_v8_sample each = found.items[i];
        in->next = (event){.pid = each.pid, .tid = each.tid, .time = each.time, .weight = 1};
        end_sample(in, each.stack, each.duration);
    }
    LC_ARRAY_FREE(found);
}

bool lc_read_trace_events(lc_trace_events *trace, lc_profile *profile, lc_text document, lc_error *fault) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, BARE_EVENTS};
    reader in = {.profile = profile, .trace.origin = INT64_MAX};
    LC_PUSH(in.trace.links, (lc_linked_frame){0});
    lc_error chunk_fault = {""};
    bool read = lc_json_read(&format, &in, document, fault);
    if (read && in.has_v8_chunks) take_v8_chunks(&in, document, &chunk_fault);
    if (*chunk_fault.message) *fault = chunk_fault;
    *trace = in.trace;
    LC_ARRAY_FREE(in.details.counts);
    lc_map_free(&in.link_numbers);
    lc_map_free(&in.track_numbers);
    lc_map_free(&in.frames);
    return read;
}

void lc_trace_events_free(lc_trace_events *trace) {
    for (size_t i = 0; i < trace->tracks.count; i++) {
        LC_ARRAY_FREE(trace->tracks.items[i].events);
        LC_ARRAY_FREE(trace->tracks.items[i].samples);
        LC_ARRAY_FREE(trace->tracks.items[i].details);
    }
    LC_ARRAY_FREE(trace->tracks);
    LC_ARRAY_FREE(trace->links);
    lc_unnested_spans_free(&trace->unnested);
    lc_strings_free(&trace->words);
    lc_map_free(&trace->process_names);
}
