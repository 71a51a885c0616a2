#include "format/trace_reader.h"

#include "base/map.h"
#include "format/intervals.h"
#include "format/json.h"
#include "format/linked_stacks.h"
#include "format/trace_loose.h"
#include "format/v8_chunks.h"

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
    int64_t time;
    double weight;
    uint32_t link;
    lc_stack_id stack; /* where it has no link */
} sample;

typedef struct {
    lc_string pid, tid, name;
    LC_ARRAY(lc_timed_event) events;
    LC_ARRAY(sample) samples;
    LC_ARRAY(lc_span) details; /* by event, as far as the last that has any */
    bool has_loose;
} track;

typedef struct {
    lc_profile *profile;
    lc_strings words;
    LC_ARRAY(track) tracks;
    LC_ARRAY(lc_linked_frame) links;
    lc_map track_numbers, link_numbers, process_names, processes, frames;
    event next;
    lc_trace_details details;
    lc_loose_spans loose;
    lc_string metric, unit;
    int64_t origin;
    lc_nesting_faults faults;
    size_t untimed, strays;
    bool has_v8_chunks;
} reader;

static bool parse_whole(lc_text text, uint32_t *number) {
    uint64_t whole = 0;
    if (!text.length || text.length > 10) return false;
    for (size_t i = 0; i < text.length; i++) {
        if (text.text[i] < '0' || text.text[i] > '9') return false;
        whole = whole * 10 + (uint64_t)(text.text[i] - '0');
    }
    if (whole <= UINT32_MAX) *number = (uint32_t)whole;
    return whole <= UINT32_MAX;
}

static lc_text word(const reader *in, lc_string id) {
    return lc_strings_get(&in->words, id);
}

static uint32_t link_named(reader *in, const lc_json_value *id) {
    uint32_t *number = lc_map_at(&in->link_numbers, lc_json_intern(&in->words, id));
    if (!*number) {
        *number = (uint32_t)in->links.count;
        LC_PUSH(in->links, (lc_linked_frame){0});
    }
    return *number;
}

static track *track_of_event(reader *in) {
    uint32_t *number = lc_map_at(&in->track_numbers, lc_pair(in->next.pid, in->next.tid));
    if (!*number) {
        LC_PUSH(in->tracks, (track){.pid = in->next.pid, .tid = in->next.tid});
        *number = (uint32_t)in->tracks.count;
    }
    return &in->tracks.items[*number - 1];
}

/* VizTracer writes `name (file:line)`, with the line at which the function begins. */
static void find_place_in_name(lc_import_place *place) {
    const char *name = place->name.text, *open = strstr(name, " ("), *colon = strrchr(name, ':');
    if (!open || !colon || colon < open || !lc_ends_with(name, ")")) return;
    if (!parse_whole((lc_text){colon + 1, strlen(colon) - 2}, &place->line)) return;
    place->file = (lc_text){open + 2, (size_t)(colon - open - 2)};
}

static lc_frame_id frame_of_event(reader *in) {
    const event *next = &in->next;
    lc_import_place place = {.name = next->name ? word(in, next->name) : lc_text_of("(unnamed)")};
    if (next->file) {
        place.file = word(in, next->file);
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

static void take_loose(reader *in) {
    const event *next = &in->next;
    track *thread = track_of_event(in);
    thread->has_loose = true;
    lc_loose_event loose = {next->phase,
                            next->name,
                            next->category,
                            next->id,
                            next->file,
                            next->line,
                            (uint32_t)(thread - in->tracks.items),
                            next->time,
                            LC_MAX(next->duration, 0)};
    lc_loose_spans_take(&in->loose, in->profile, &in->words, &loose, &in->details);
    if (in->details.kind_flags) in->origin = LC_MIN(in->origin, next->time);
}

static void end_event(reader *in) {
    const event *next = &in->next;
    if (next->phase == 'M') {
        const char *name = word(in, next->name).text;
        if (strcmp(name, "thread_name") == 0) track_of_event(in)->name = next->arg_name;
        if (strcmp(name, "process_name") == 0) *lc_map_at(&in->process_names, next->pid) = next->arg_name;
    }
    in->has_v8_chunks |= next->phase == 'P' && strcmp(word(in, next->name).text, "ProfileChunk") == 0;
    if (next->has_time && lc_is_loose(next->phase, &in->details)) {
        take_loose(in);
        return;
    }
    if (next->phase != 'B' && next->phase != 'E' && next->phase != 'X') return;
    if (!next->has_time) {
        in->untimed++;
        return;
    }
    track *thread = track_of_event(in);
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
    in->origin = LC_MIN(in->origin, next->time);
}

static void end_sample(reader *in, lc_stack_id stack) {
    track *thread = track_of_event(in);
    LC_PUSH(thread->samples, (sample){in->next.time, in->next.weight, in->next.link, stack});
    in->origin = LC_MIN(in->origin, in->next.time);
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
    case CATEGORY: next->category = lc_json_intern(&in->words, value); break;
    case ID: next->id = lc_json_intern(&in->words, value); break;
    case ARGUMENT:
        lc_trace_take_argument(&in->details, in->profile, &in->words, value, !next->phase || next->phase == 'C');
        break;
    case PHASE: next->phase = text.length == 1 ? *text.text : 0; break;
    case NAME: next->name = lc_json_intern(&in->words, value); break;
    case PID: next->pid = lc_json_intern(&in->words, value); break;
    case TID: next->tid = lc_json_intern(&in->words, value); break;
    case ARG_NAME: next->arg_name = lc_json_intern(&in->words, value); break;
    case ARG_FILE: next->file = lc_json_intern(&in->words, value); break;
    case ARG_LINE: parse_whole(text, &next->line); break;
    case TIME: next->time = lc_json_nanoseconds(value->number * 1000), next->has_time = true; break;
    case DURATION: next->duration = lc_json_nanoseconds(value->number * 1000), next->has_duration = true; break;
    case THREAD_DURATION:
        if (!next->has_duration) next->duration = lc_json_nanoseconds(value->number * 1000);
        break;
    case -EVENT: end_event(in); break;
    case SAMPLE: *next = (event){.weight = 1}; break;
    case WEIGHT: next->weight = (double)value->number; break;
    case LINK: next->link = link_named(in, value); break;
    case -SAMPLE: end_sample(in, 0); break;
    case STACK_FRAME: *next = (event){.own_link = link_named(in, value)}; break;
    case -STACK_FRAME: in->links.items[next->own_link] = (lc_linked_frame){next->link, frame_of_event(in), 0}; break;
    case METRIC: in->metric = lc_json_intern(&in->words, value); break;
    case UNIT: in->unit = lc_json_intern(&in->words, value); break;
    default: break;
    }
}

static void take_v8_chunks(reader *in, lc_text document, lc_error *fault) {
    lc_v8_samples found = lc_read_v8_chunks(in->profile, &in->words, document, fault);
    for (size_t i = 0; i < found.count; i++) {
        lc_v8_sample each = found.items[i];
        in->next = (event){.pid = each.pid, .tid = each.tid, .time = each.time, .weight = 1};
        end_sample(in, each.stack);
    }
    LC_ARRAY_FREE(found);
}

/* Some writers give a label in place of an id. It then serves as the name, and the id is 0. */
static lc_string identify(reader *in, lc_string id, lc_string name, uint32_t *number) {
    if (!parse_whole(word(in, id), number) && !name) name = id;
    return lc_profile_intern(in->profile, word(in, name).text);
}

static lc_context_id add_thread(reader *in, const track *from) {
    lc_profile *profile = in->profile;
    uint32_t *known = lc_map_at(&in->processes, from->pid);
    if (!*known) {
        lc_process process = {.rank = -1};
        process.name = identify(in, from->pid, lc_map_get(&in->process_names, from->pid), &process.pid);
        *known = lc_profile_add_process(profile, process);
    }
    lc_thread thread = {.process = *known};
    thread.name = identify(in, from->tid, from->name, &thread.tid);
    return lc_profile_add_context(profile, (lc_context){.thread = lc_profile_add_thread(profile, thread)});
}

static void add_event_spans(reader *in, const track *from, const lc_intervals *intervals, lc_context_id context) {
    for (size_t i = 0; i < intervals->count; i++) {
        const lc_timed_event *timed = &from->events.items[i];
        size_t order = (size_t)llabs(timed->order);
        lc_span span = order < from->details.count ? from->details.items[order] : (lc_span){0};
        span.start = timed->start;
        span.duration = timed->end - timed->start;
        if (timed->kind == LC_EVENT_BEGIN) span.flags |= LC_SPAN_LEFT_OPEN;
        lc_trace_add_span(in->profile, context, intervals->items[i].stack, span);
    }
}

static void add_events(reader *in, track *from, lc_context_id context) {
    /* Times then count from the start of the recording. */
    for (size_t i = 0; i < from->events.count; i++) {
        from->events.items[i].start -= in->origin;
        from->events.items[i].end -= in->origin;
    }
    lc_intervals intervals = lc_nest_events(in->profile, from->events.items, from->events.count, &in->faults);
    lc_metric_id metric;
    bool own = in->metric && in->unit;
    lc_profile_add_metric(in->profile, own ? word(in, in->metric).text : "time", own ? word(in, in->unit).text : "us",
                          &metric);
    if (!own) in->profile->metrics.items[metric].flags |= LC_METRIC_EXACT;
    lc_sample_intervals(in->profile, &intervals, context, metric);
    /* Ours stand for samples, and are no invocations. */
    if (!own) add_event_spans(in, from, &intervals, context);
    LC_ARRAY_FREE(intervals);
}

static void add_samples(reader *in, const track *from, lc_context_id context) {
    lc_metric_id metric;
    lc_profile_add_metric(in->profile, "samples", "samples", &metric);
    for (const sample *each = from->samples.items; each < from->samples.items + from->samples.count; each++) {
        lc_sample row = {each->time - in->origin, each->link ? in->links.items[each->link].stack : each->stack, context,
                         1};
        in->strays += !row.stack;
        if (row.stack) lc_samples_add(&in->profile->samples, row, &(lc_weight){metric, each->weight}, 1);
        in->profile->info.duration = LC_MAX(in->profile->info.duration, row.time);
    }
}

/* Events go first, so that theirs is the default metric. */
static void add_tracks(reader *in) {
    lc_resolve_links(in->profile, in->links.items, in->links.count);
    lc_context_id *contexts = lc_alloc(in->tracks.count + 1, sizeof *contexts);
    for (size_t i = 0; i < in->tracks.count; i++) {
        track *thread = &in->tracks.items[i];
        if (thread->events.count || thread->samples.count) contexts[i] = add_thread(in, thread);
        if (thread->events.count) add_events(in, thread, contexts[i]);
    }
    for (size_t i = 0; i < in->tracks.count; i++)
        if (in->tracks.items[i].samples.count) add_samples(in, &in->tracks.items[i], contexts[i]);
    for (size_t i = 0; i < in->tracks.count; i++)
        if (in->tracks.items[i].has_loose && !contexts[i]) contexts[i] = add_thread(in, &in->tracks.items[i]);
    lc_loose_spans_add(&in->loose, in->profile, contexts, in->origin);
    free(contexts);
}

static void add_notes(const reader *in) {
    lc_profile *profile = in->profile;
    lc_nesting_faults faults = in->faults;
    if (in->untimed) lc_import_damage(profile, "Trace events that have no time, and are left out: %zu.", in->untimed);
    if (in->strays)
        lc_import_damage(profile, "Samples that are left out, because the Trace Event file lacks their frame: %zu.",
                         in->strays);
    if (in->loose.asynchronous)
        lc_profile_add_note(profile, "Asynchronous trace events, which are in the timeline but in no total: %zu.",
                            in->loose.asynchronous);
    if (faults.never_begun)
        lc_profile_add_note(profile, "Trace events that never began, and are left out: %zu.", faults.never_begun);
    if (faults.never_ended)
        lc_profile_add_note(profile, "Trace events that never ended, and count up to their thread's last event: %zu.",
                            faults.never_ended);
    if (faults.overlapping)
        lc_profile_add_note(profile, "Trace events that overlap without nesting: %zu. The later one has the time.",
                            faults.overlapping);
}

bool lc_is_trace(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_TRACE;
}

bool lc_read_trace(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, BARE_EVENTS};
    reader in = {.profile = profile, .origin = INT64_MAX};
    LC_PUSH(in.links, (lc_linked_frame){0});
    lc_error fault, chunk_fault = {""};
    bool read = lc_json_read(&format, &in, (lc_text){bytes, length}, &fault) || lc_fail(error, "%s", fault.message);
    if (read && in.has_v8_chunks) take_v8_chunks(&in, (lc_text){bytes, length}, &chunk_fault);
    if (*chunk_fault.message) fault = chunk_fault;
    if (read) add_tracks(&in);
    read = read && lc_json_conclude(profile, "Trace Event", &fault,
                                    "it has no samples, and no B/E or X event that lasts", error);
    add_notes(&in);
    for (size_t i = 0; i < in.tracks.count; i++) {
        LC_ARRAY_FREE(in.tracks.items[i].events);
        LC_ARRAY_FREE(in.tracks.items[i].samples);
        LC_ARRAY_FREE(in.tracks.items[i].details);
    }
    LC_ARRAY_FREE(in.details.counts);
    lc_loose_spans_free(&in.loose);
    LC_ARRAY_FREE(in.links);
    lc_map_free(&in.link_numbers);
    LC_ARRAY_FREE(in.tracks);
    lc_strings_free(&in.words);
    lc_map_free(&in.track_numbers);
    lc_map_free(&in.process_names);
    lc_map_free(&in.processes);
    lc_map_free(&in.frames);
    return read;
}
